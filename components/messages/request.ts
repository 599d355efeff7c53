import { getRequestConfig } from "next-intl/server";
import messages from "./en.json";

declare module "next-intl" {
  interface AppConfig {
    Locale: "en";
    Messages: typeof messages;
  }
}

// Times are shown in the browser's own zone, which components name when they format one.
export default getRequestConfig(async () => ({ locale: "en", messages, timeZone: "UTC" }));
