const NEEDS_NO_QUOTES = /^[\w@%+:,./-]+$/;

/** A command line that a POSIX shell splits back into exactly these words. */
export function commandLine(words: string[]): string {
  return words
    .map((word) => (NEEDS_NO_QUOTES.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");
}
