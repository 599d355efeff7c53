import { stripVTControlCharacters } from "node:util";

/** Text that PostgreSQL stores and a terminal shows safely: no NUL, lone surrogate or control sequence. */
export function storable(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/[^\P{Cc}\t\n\r]/gu, "\uFFFD")
    .toWellFormed();
}

/** Keeps both ends of a long text, since a command's cause tends to be first and its verdict last. */
export function clip(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const head = Math.floor(maxLength / 3);
  const omitted = `\n[… ${text.length - maxLength} characters left out …]\n`;
  return (text.slice(0, head) + omitted + text.slice(head - maxLength)).toWellFormed();
}

export function oneLine(text: string, maxLength: number): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length <= maxLength ? line : `${line.slice(0, maxLength - 1).toWellFormed()}…`;
}

export const bullets = (items: string[]): string => items.map((item) => `- ${item}`).join("\n");

/** Joins the parts that have something to say. */
export const paragraphs = (...parts: (string | false | null | undefined)[]): string =>
  parts.filter(Boolean).join("\n\n");

export const formatUsd = (micros: number): string => `$${(micros / 1e6).toFixed(micros % 10_000 ? 4 : 2)}`;
