import clsx from "clsx";
import { Plus, X } from "lucide-react";
import { useTranslations } from "next-intl";
import { Button } from "./button";
import { CONTROL } from "./form";

interface Props {
  label: string;
  addLabel: string;
  items: string[];
  isCode?: boolean;
  onChange(items: string[]): void;
}

export const withoutBlanks = (items: string[]) => items.filter((item) => item.trim());

/** A box for each item, since an item may have several lines. */
export function ListField({ label, addLabel, items, isCode, onChange }: Props) {
  const t = useTranslations("ui");
  return (
    <fieldset className="flex min-w-0 flex-col items-start gap-1.5">
      <legend className="mb-1.5 font-medium">{label}</legend>
      {items.map((item, index) => {
        const name = t("listItem", { label, number: index + 1 });
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: an item is known only by its place
          <div key={index} className="flex w-full gap-1">
            <textarea
              aria-label={name}
              rows={1}
              spellCheck={!isCode}
              value={item}
              onChange={(event) => onChange(items.with(index, event.target.value))}
              className={clsx(CONTROL, "field-sizing-content resize-none", isCode && "font-mono")}
            />
            <Button
              variant="quiet"
              icon={X}
              aria-label={t("remove", { name })}
              onClick={() => onChange(items.toSpliced(index, 1))}
            />
          </div>
        );
      })}
      <Button variant="quiet" icon={Plus} onClick={() => onChange([...items, ""])}>
        {addLabel}
      </Button>
    </fieldset>
  );
}
