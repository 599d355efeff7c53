import { createRepository, feature, planOf, writeScript } from "@/test/repository";
import { button, createOwner, expect, field, inspect, OWNER, test } from "./fixtures";

test("nothing is reached without a sign-in, and signing out ends the session", async ({
  page,
  product,
  request,
}) => {
  const args = [...product.planArgs(createRepository(), planOf("a")), "--yes"];
  const { id } = (await product.run([...args, "--agent-command", writeScript(feature("a"))])).report.mission;
  await page.goto(product.url.replace("localhost", "127.0.0.1"));
  await expect(page.getByText("This installation has no owner yet")).toBeVisible();

  await createOwner(page, product.setupLink);
  const cookie = (await page.context().cookies()).map(({ name, value }) => `${name}=${value}`).join("; ");
  const input = encodeURIComponent(JSON.stringify({ id }));
  const get = (path) => request.get(product.url + path, { headers: { cookie }, maxRedirects: 0 });
  expect(await (await get(`/api/trpc/missions.get?input=${input}`)).text()).toContain("Sample plan");
  const fromElsewhere = { headers: { cookie, origin: "http://localhost:1" }, data: {} };
  expect((await request.post(`${product.url}/api/trpc/missions.startDemo`, fromElsewhere)).status()).toBe(
    403,
  );

  await page.goto(`${product.url}/missions/unknown`);
  await expect(page.getByText("There is nothing at this address")).toBeVisible();
  await inspect(page, "not-found");
  await button(page, "Account: Owner").click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(button(page, "Sign in")).toBeVisible();

  for (const path of ["/", "/settings", "/projects", `/missions/${id}`, `/missions/${id}/download`]) {
    const response = await get(path);
    expect(response.headers().location, path).toContain("/sign-in");
    expect(await response.text()).not.toContain("Sample plan");
  }
  for (const procedure of ["missions.get", "missions.events"]) {
    expect(await (await get(`/api/trpc/${procedure}?input=${input}`)).text()).toContain("Sign in first.");
  }
  expect((await get("/git/any.git/info/refs?service=git-upload-pack")).status()).toBe(401);

  await page.goto(product.setupLink);
  await expect(page.getByText("This link was used or has expired")).toBeVisible();
  await page.goto(`${product.url}/missions/${id}`);
  await field(page, "Email").fill(OWNER.email);
  await field(page, "Password").fill("not the password");
  await button(page, "Sign in").click();
  await expect(page.getByText("The email address or the password is wrong.")).toBeVisible();
  await inspect(page, "sign-in");
  await field(page, "Password").fill(OWNER.password);
  await button(page, "Sign in").click();
  await expect(page.getByRole("heading", { name: "Sample plan" })).toBeVisible();

  await page.goto((await product.run(["link"])).stdout.trim());
  await field(page, "Password").fill("a newer password");
  await button(page, "Save and sign in").click();
  await expect(page.getByRole("navigation", { name: "Main" })).toBeVisible();
});
