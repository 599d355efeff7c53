import { FolderGit2, House, Monitor, Moon, Settings, Sun, Workflow } from "lucide-react";

export const DESTINATIONS = [
  { page: "home", href: "/", Icon: House },
  { page: "projects", href: "/projects", Icon: FolderGit2 },
  { page: "missions", href: "/missions", Icon: Workflow },
  { page: "settings", href: "/settings", Icon: Settings },
] as const;

export const THEMES = [
  { theme: "system", Icon: Monitor },
  { theme: "light", Icon: Sun },
  { theme: "dark", Icon: Moon },
] as const;
