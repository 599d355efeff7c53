import { NextIntlClientProvider, useLocale } from "next-intl";
import { ThemeProvider } from "next-themes";
import type { ReactNode } from "react";
import "@/components/ui/theme.css";

export function Document({ children }: { children: ReactNode }) {
  return (
    // The theme's class is set before React starts.
    <html lang={useLocale()} suppressHydrationWarning>
      <body>
        <NextIntlClientProvider>
          <ThemeProvider attribute="class">{children}</ThemeProvider>
        </NextIntlClientProvider>
      </body>
    </html>
  );
}
