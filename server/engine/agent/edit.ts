import { Problem } from "@/server/core/errors";

// As latin1, each byte is one character, so bytes that are not UTF-8 come through an edit unchanged.
const asBytes = (text: string) => Buffer.from(text).toString("latin1");
const withCrlf = (text: string) => text.replace(/\r?\n/g, "\r\n");
const usesCrlf = (text: string) => text.includes("\r\n") && !/(^|[^\r])\n/.test(text);

/** The new content of a file that is written whole. It keeps the line ends that the file had. */
export function rewrite(previous: Buffer | null, content: string): Buffer {
  return Buffer.from(previous && usesCrlf(previous.toString("latin1")) ? withCrlf(content) : content);
}

export function replaceText(
  file: Buffer,
  edit: { old: string; new: string; all?: boolean | undefined },
): Buffer {
  const content = file.toString("latin1");
  const needsCrlf = usesCrlf(content) || !content.includes(asBytes(edit.old));
  const adapt = (text: string) => asBytes(needsCrlf ? withCrlf(text) : text);

  // Splitting and joining, unlike `replace`, gives no meaning to `$&` in the new text.
  const pieces = content.split(adapt(edit.old));
  const matches = pieces.length - 1;
  if (matches === 0)
    throw new Problem("invalid", "`old` is not in the file. Read the file and copy the text exactly.");
  if (matches > 1 && !edit.all) {
    throw new Problem(
      "invalid",
      `\`old\` occurs ${matches} times. Include more of its surroundings, or set \`all\`.`,
    );
  }
  return Buffer.from(pieces.join(adapt(edit.new)), "latin1");
}
