import type { SandboxKind, SandboxProvider } from "@/server/ports/sandbox";
import { bubblewrap } from "./bubblewrap";
import type { OwnFolders } from "./host";
import { landstrip } from "./landstrip";
import { createProvider } from "./provider";

export function createSandboxProviders(own: OwnFolders): Record<SandboxKind, SandboxProvider> {
  return {
    bubblewrap: createProvider(bubblewrap(own.installDir), own),
    landstrip: createProvider(landstrip(own.installDir), own),
  };
}
