import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";

export { Document as default } from "@/components/shell/document";

// Every page depends on who asks, and building must need no database.
export const dynamic = "force-dynamic";

export async function generateMetadata(): Promise<Metadata> {
  const product = (await getTranslations("ui"))("product");
  return { title: { default: product, template: `%s · ${product}` } };
}
