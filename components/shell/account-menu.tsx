import { Check, ChevronsUpDown, CircleUser, LogOut } from "lucide-react";
import { useTranslations } from "next-intl";
import { useTheme } from "next-themes";
import { DropdownMenu } from "radix-ui";
import { startTransition } from "react";
import { THEMES } from "./destinations";

export interface Person {
  name: string;
  email: string;
}

const ITEM =
  "flex cursor-pointer items-center gap-2 rounded-md px-2 py-1.5 outline-none data-highlighted:bg-hover";

export function AccountMenu({ person, signOut }: { person: Person; signOut(): Promise<void> }) {
  const t = useTranslations("shell");
  const { theme: chosen, setTheme } = useTheme();
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger
        aria-label={t("account", { name: person.name })}
        className="flex h-8 items-center gap-2.5 rounded-md px-2 font-medium hover:bg-hover"
      >
        <CircleUser className="text-muted" />
        <span className="flex-1 truncate text-left max-md:hidden">{person.name}</span>
        <ChevronsUpDown className="size-3.5 text-muted max-md:hidden" />
      </DropdownMenu.Trigger>
      <DropdownMenu.Content sideOffset={6} collisionPadding={12} className="card z-50 w-52 p-1 shadow-lg">
        <DropdownMenu.Label className="truncate px-2 py-1.5 text-muted">{person.email}</DropdownMenu.Label>
        <DropdownMenu.RadioGroup value={chosen} onValueChange={setTheme}>
          {THEMES.map(({ theme, Icon }) => (
            <DropdownMenu.RadioItem key={theme} value={theme} className={ITEM}>
              <Icon className="text-muted" />
              <span className="flex-1">{t(`theme.${theme}`)}</span>
              <DropdownMenu.ItemIndicator>
                <Check />
              </DropdownMenu.ItemIndicator>
            </DropdownMenu.RadioItem>
          ))}
        </DropdownMenu.RadioGroup>
        <DropdownMenu.Separator className="my-1 border-t" />
        <DropdownMenu.Item className={ITEM} onSelect={() => startTransition(signOut)}>
          <LogOut className="text-muted" />
          {t("signOut")}
        </DropdownMenu.Item>
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  );
}
