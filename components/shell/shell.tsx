"use client";

import Link from "next/link";
import { usePathname } from "next/navigation";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Logo } from "@/components/ui/logo";
import { AccountMenu, type Person } from "./account-menu";
import { DESTINATIONS } from "./destinations";
import { Palette } from "./palette";

function Navigation() {
  const t = useTranslations();
  const section = `/${usePathname().split("/")[1]}`;
  return (
    <nav
      aria-label={t("shell.navigation")}
      className="flex gap-0.5 bg-sunken max-md:fixed max-md:inset-x-0 max-md:bottom-0 max-md:z-30 max-md:border-t max-md:p-1 md:flex-1 md:flex-col"
    >
      {DESTINATIONS.map(({ page, href, Icon }) => (
        <Link
          key={page}
          href={href}
          aria-current={section === href ? "page" : undefined}
          className="flex items-center rounded-md px-2 py-1.5 font-medium text-muted hover:text-ink aria-[current]:bg-hover aria-[current]:text-ink max-md:flex-1 max-md:flex-col max-md:gap-0.5 max-md:text-xs md:gap-2.5"
        >
          <Icon />
          {t(`pages.${page}`)}
        </Link>
      ))}
    </nav>
  );
}

interface Props {
  person: Person;
  signOut(): Promise<void>;
  children: ReactNode;
}

export function Shell({ person, signOut, children }: Props) {
  const t = useTranslations("shell");
  return (
    <div className="md:pl-52">
      <a href="#content" className="card not-focus:sr-only fixed top-2 left-2 z-50 px-3 py-2">
        {t("skip")}
      </a>
      <header className="flex gap-2 bg-sunken p-3 max-md:items-center max-md:border-b max-md:py-2 md:fixed md:inset-y-0 md:left-0 md:w-52 md:flex-col md:gap-3 md:border-r">
        <Link href="/" className="max-md:flex-1 md:px-1 md:py-1.5">
          <Logo />
        </Link>
        <Palette signOut={signOut} />
        <Navigation />
        <AccountMenu person={person} signOut={signOut} />
      </header>
      <main id="content" className="max-md:pb-16">
        {children}
      </main>
    </div>
  );
}
