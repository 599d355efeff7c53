import { Search } from "lucide-react";
import { useTranslations } from "next-intl";
import { Dialog } from "radix-ui";
import { useEffect, useState } from "react";
import { DIALOG, OVERLAY } from "@/components/ui/confirm";
import { PaletteCommands } from "./palette-commands";

export function Palette({ signOut }: { signOut(): Promise<void> }) {
  const t = useTranslations("palette");
  const [isOpen, setOpen] = useState(false);

  useEffect(() => {
    function toggle(event: KeyboardEvent) {
      if (event.key !== "k" || !(event.metaKey || event.ctrlKey)) return;
      event.preventDefault();
      setOpen((wasOpen) => !wasOpen);
    }
    document.addEventListener("keydown", toggle);
    return () => document.removeEventListener("keydown", toggle);
  }, []);

  return (
    <Dialog.Root open={isOpen} onOpenChange={setOpen}>
      <Dialog.Trigger
        aria-keyshortcuts="Control+K Meta+K"
        className="card flex h-8 items-center gap-2 rounded-md px-2 text-muted hover:text-ink"
      >
        <Search />
        <span className="flex-1 text-left">{t("open")}</span>
        <kbd aria-hidden className="font-sans text-xs max-md:hidden">
          {t("shortcut")}
        </kbd>
      </Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay className={OVERLAY} />
        <Dialog.Content aria-describedby={undefined} className={`${DIALOG} max-w-xl overflow-hidden`}>
          <Dialog.Title className="sr-only">{t("title")}</Dialog.Title>
          <PaletteCommands close={() => setOpen(false)} signOut={signOut} />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
