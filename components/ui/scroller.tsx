import clsx from "clsx";
import type { ComponentProps } from "react";

/** An area that scrolls by itself, by keyboard too. */
export function Scroller({ label, className, ...props }: ComponentProps<"div"> & { label: string }) {
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for form controls
    <div
      role="group"
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: keys scroll only what has the focus
      tabIndex={0}
      className={clsx("relative overflow-auto -outline-offset-2", className)}
      {...props}
    />
  );
}
