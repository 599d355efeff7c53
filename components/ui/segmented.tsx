import { RadioGroup } from "radix-ui";

interface Props<Value extends string> {
  label: string;
  value: Value;
  options: { value: Value; label: string }[];
  onChange(value: NoInfer<Value>): void;
}

/** A choice between a few options that are all in view. */
export function Segmented<Value extends string>({ label, value, options, onChange }: Props<Value>) {
  return (
    <RadioGroup.Root
      aria-label={label}
      value={value}
      onValueChange={(chosen) => onChange(chosen as Value)}
      className="flex w-fit flex-wrap gap-0.5 rounded-md bg-hover p-0.5"
    >
      {options.map((option) => (
        <RadioGroup.Item
          key={option.value}
          value={option.value}
          className="rounded-sm px-2.5 py-0.5 font-medium text-muted aria-checked:bg-raised aria-checked:text-ink aria-checked:shadow-xs"
        >
          {option.label}
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
}
