import { getTranslations } from "next-intl/server";
import type messages from "./en.json";

/** A page's `generateMetadata`, for a title that never changes. */
export const pageTitle = (page: keyof typeof messages.pages) => async () => ({
  title: (await getTranslations("pages"))(page),
});
