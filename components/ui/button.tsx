import clsx from "clsx";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import Link from "next/link";
import type { ComponentProps } from "react";

const VARIANTS = {
  primary: "border-transparent bg-solid text-white hover:brightness-110",
  secondary: "bg-raised shadow-xs hover:bg-hover",
  danger: "bg-raised text-bad shadow-xs hover:bg-hover",
  quiet: "border-transparent text-muted hover:bg-hover hover:text-ink",
};

interface Look {
  variant?: keyof typeof VARIANTS;
  icon?: LucideIcon;
}

export const buttonClass = (variant: Look["variant"] = "secondary") =>
  clsx(
    "inline-flex h-8 shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-md border px-2.5",
    "font-medium disabled:opacity-50",
    VARIANTS[variant],
  );

export function Button({
  variant,
  icon: Icon,
  busy = false,
  disabled,
  className,
  children,
  ...props
}: ComponentProps<"button"> & Look & { busy?: boolean }) {
  return (
    <button
      type="button"
      disabled={disabled || busy}
      className={clsx(buttonClass(variant), className)}
      {...props}
    >
      {busy ? <LoaderCircle className="motion-safe:animate-spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function LinkButton({ variant, icon: Icon, children, ...props }: ComponentProps<typeof Link> & Look) {
  return (
    <Link className={buttonClass(variant)} {...props}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}
