import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type MouseEvent, useId, useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { Button } from "@/components/ui/button";
import {
  Actions,
  Form,
  SecretField,
  SelectField,
  TextField,
  type Values,
  valuesOf,
} from "@/components/ui/form";
import { ErrorNote } from "@/components/ui/note";
import { type ModelInput, PROVIDERS } from "@/server/modules/models/schemas";
import { TestResult, useModelTest } from "./model-test";

type Provider = ModelInput["provider"];

const SUGGESTED_NAMES: Record<Provider, string[]> = {
  anthropic: ["claude-sonnet-5-5"],
  openai: ["gpt-5.5"],
  "openai-compatible": [],
};

function toModel(provider: Provider, { name = "", baseUrl, key, input, output }: Values): ModelInput {
  const price = input && output ? { input: Number(input), output: Number(output) } : undefined;
  return { provider, name, baseUrl, key, price };
}

export function ModelForm({ canClose, onClose }: { canClose: boolean; onClose(): void }) {
  const t = useTranslations("models");
  const suggestionsId = useId();
  const [provider, setProvider] = useState<Provider>("anthropic");
  const [hasPrice, setHasPrice] = useState(false);
  const test = useModelTest();
  const connect = useMutation(useTRPC().models.connect.mutationOptions({ onSuccess: onClose }));
  const isCompatible = provider === "openai-compatible";

  function runTest({ currentTarget: { form } }: MouseEvent<HTMLButtonElement>) {
    if (!form?.reportValidity()) return;
    connect.reset();
    test.mutate(toModel(provider, valuesOf(form)));
  }

  return (
    <Form
      aria-label={t("connectOne")}
      className="card p-4"
      onChange={(event) => {
        const { input, output } = valuesOf(event.currentTarget);
        setHasPrice(Boolean(input || output));
        // A result says nothing of what was typed after it.
        test.reset();
      }}
      onSubmit={(values) => {
        test.reset();
        connect.mutate(toModel(provider, values));
      }}
    >
      <div className="grid gap-4 sm:grid-cols-2">
        <SelectField
          label={t("provider")}
          value={provider}
          onChange={(event) => setProvider(event.target.value as Provider)}
        >
          {PROVIDERS.map((name) => (
            <option key={name} value={name}>
              {t(`providers.${name}`)}
            </option>
          ))}
        </SelectField>
        <TextField
          label={t("name")}
          name="name"
          required
          list={suggestionsId}
          placeholder={SUGGESTED_NAMES[provider][0]}
        />
        <SecretField label={t("key")} hint={t("keyHint")} name="key" />
        <TextField
          label={t("address")}
          hint={t(isCompatible ? "addressHint" : "addressOptional")}
          name="baseUrl"
          type="url"
          required={isCompatible}
        />
        {(["input", "output"] as const).map((side) => (
          <TextField
            key={side}
            label={t(`price.${side}`)}
            name={side}
            type="number"
            min={0}
            step="any"
            required={hasPrice}
          />
        ))}
        <p className="-mt-2.5 text-muted text-xs sm:col-span-2">{t("price.hint")}</p>
      </div>
      <datalist id={suggestionsId}>
        {SUGGESTED_NAMES[provider].map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <TestResult test={test} />
      <ErrorNote error={connect.error} />
      <Actions>
        <Button type="submit" variant="primary" busy={connect.isPending}>
          {t("connect")}
        </Button>
        <Button busy={test.isPending} onClick={runTest}>
          {t("test")}
        </Button>
        {canClose && (
          <Button variant="quiet" onClick={onClose}>
            {t("discard")}
          </Button>
        )}
        <span className="text-muted text-xs">{t("testHint")}</span>
      </Actions>
    </Form>
  );
}
