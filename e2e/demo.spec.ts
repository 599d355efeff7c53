import { execFileSync } from "node:child_process";
import path from "node:path";
import { git, temporaryFolder } from "@/test/repository";
import { button, createOwner, expect, expectStatus, field, inspect, link, OWNER, test } from "./fixtures";

test("with no key, the demo corrects a failing change and lands code that can be cloned and run", async ({
  page,
  product,
}) => {
  await createOwner(page, product.setupLink);
  await button(page, "Run the demo").click();
  await expect(button(page, "Approve plan")).toBeVisible();
  await inspect(page, "demo-plan");
  await button(page, "Approve plan").click();
  await expectStatus(page, "Completed");
  await expect(page.getByText("No model is used: in this demo a script answers.")).toBeVisible();

  await button(page, /^Split a bill/).click();
  await expect(page.getByText("I never ran the tests")).toBeVisible();
  await inspect(page, "demo-transcript");
  await page.getByRole("tab", { name: "Checks" }).click();
  await expect(
    page.getByText("not ok 5 - the shares add up to the bill").or(page.getByText("✖ the shares add up")),
  ).toBeVisible();
  await inspect(page, "demo-checks");

  await button(page, "Clone").click();
  const [address] = (await field(page, "Clone command").inputValue()).match(/http\S+\.git/);
  const folder = temporaryFolder();
  const login = (password) => [
    "-c",
    `http.extraHeader=Authorization: Basic ${btoa(`${OWNER.email}:${password}`)}`,
  ];
  expect(() =>
    git(folder, "-c", "core.askPass=true", ...login("wrong"), "clone", address, "refused"),
  ).toThrow();
  git(folder, ...login(OWNER.password), "clone", address, "clone");

  const cwd = path.join(folder, "clone");
  expect(git(cwd, "rev-list", "--count", "main")).toBe("4");
  expect(execFileSync(process.execPath, ["cli.js", "10", "3"], { cwd, encoding: "utf8" })).toBe(
    "3.34\n3.33\n3.33\n",
  );
  expect(() => git(cwd, ...login(OWNER.password), "push", "origin", "main:other")).toThrow(/read-only/);

  await page.keyboard.press("Escape");
  await link(page, "Follow up").click();
  await expect(page.getByText("Connect one in Settings")).toBeVisible();
});
