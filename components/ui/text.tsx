import clsx from "clsx";

/** Plain text with its line breaks, and with `quoted` commands set as code. Nothing else in it is markup. */
export function Prose({ children, className }: { children: string; className?: string }) {
  const parts = children.split(/(?<!`)`([^`\n]+)`(?!`)/);
  return (
    <p className={clsx("wrap-anywhere whitespace-pre-wrap", className)}>
      {parts.map((part, index) =>
        index % 2 === 0 ? (
          part
        ) : (
          // biome-ignore lint/suspicious/noArrayIndexKey: the parts of a text never move
          <code key={index} className="rounded-sm bg-hover px-1 py-px text-xs">
            {part}
          </code>
        ),
      )}
    </p>
  );
}

/** What a command printed. */
export function Output({ children }: { children: string }) {
  return <pre className="wrap-anywhere whitespace-pre-wrap bg-sunken p-3 text-xs leading-5">{children}</pre>;
}

export function Badge({ children }: { children: string }) {
  return (
    <span className="shrink-0 rounded-full border px-2 py-px font-medium text-muted text-xs">{children}</span>
  );
}
