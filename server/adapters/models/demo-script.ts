import type { ToolName } from "@/server/ports/catalog";

interface Step {
  say: string;
  calls?: [ToolName, object][];
}

const write = (path: string, content: string): [ToolName, object] => ["write", { path, content }];
const RUN_TESTS: [ToolName, object] = ["bash", { command: "npm test" }];

const testFile = (imports: string, tests: string) => `import assert from "node:assert/strict";
import { test } from "node:test";
${imports}

${tests}`;

const TASKS = {
  money: {
    id: "money",
    title: "Create the project with money in whole cents",
    description: "Create a Node package, and src/money.js with toCents(text) and formatCents(cents).",
    acceptanceCriteria: [
      'toCents("19.99") is 1999',
      'formatCents(5) is "0.05"',
      "Text that is no amount is refused",
    ],
  },
  split: {
    id: "split",
    title: "Split a bill without losing a cent",
    description: "Add splitEvenly(cents, people) in src/split.js. It returns each person's share in cents.",
    acceptanceCriteria: ["The shares add up to the bill", "No two shares differ by more than a cent"],
    dependsOn: ["money"],
  },
  tip: {
    id: "tip",
    title: "Add a tip to a bill",
    description: "Add withTip(cents, percent) in src/tip.js. It rounds to the nearest cent.",
    acceptanceCriteria: ["15% on 19.99 gives 22.99"],
    dependsOn: ["money"],
  },
  command: {
    id: "command",
    title: "Add the split-bill command",
    description:
      "Add cli.js, which takes an amount, a number of people and a tip, and prints one share a line.",
    acceptanceCriteria: ["`node cli.js 100 3 10` prints 36.67, 36.67 and 36.66"],
    dependsOn: ["split", "tip"],
  },
};

const MANIFEST = { name: "split-bill", private: true, type: "module", scripts: { test: "node --test" } };

const MONEY = `export function toCents(text) {
  if (!/^\\d+(\\.\\d{1,2})?$/.test(text)) throw new Error(\`Not an amount: \${text}\`);
  return Math.round(Number(text) * 100);
}

export const formatCents = (cents) => (cents / 100).toFixed(2);
`;

const MONEY_TEST = testFile(
  'import { formatCents, toCents } from "../src/money.js";',
  `test("reads an amount as cents", () => assert.equal(toCents("19.99"), 1999));
test("refuses what is no amount", () => assert.throws(() => toCents("ten")));
test("formats cents", () => assert.equal(formatCents(5), "0.05"));
`,
);

// Wrong on purpose: it loses a cent, which the platform's checks catch.
const SPLIT = `export function splitEvenly(cents, people) {
  const share = Math.floor(cents / people);
  return Array.from({ length: people }, () => share);
}
`;

const SPLIT_FIX = {
  path: "src/split.js",
  old: "  return Array.from({ length: people }, () => share);",
  new: `  const leftOver = cents % people;
  return Array.from({ length: people }, (_, person) => (person < leftOver ? share + 1 : share));`,
};

const SPLIT_TEST = testFile(
  'import { splitEvenly } from "../src/split.js";',
  `test("splits an even bill", () => assert.deepEqual(splitEvenly(900, 3), [300, 300, 300]));
test("the shares add up to the bill", () => assert.deepEqual(splitEvenly(1000, 3), [334, 333, 333]));
`,
);

const TIP = "export const withTip = (cents, percent) => Math.round((cents * (100 + percent)) / 100);\n";

const TIP_TEST = testFile(
  'import { withTip } from "../src/tip.js";',
  'test("rounds the tip to the nearest cent", () => assert.equal(withTip(1999, 15), 2299));\n',
);

const COMMAND = `import { formatCents, toCents } from "./src/money.js";
import { splitEvenly } from "./src/split.js";
import { withTip } from "./src/tip.js";

const [amount, people, tip = "0"] = process.argv.slice(2);
const total = withTip(toCents(amount), Number(tip));
for (const share of splitEvenly(total, Number(people))) console.log(formatCents(share));
`;

const COMMAND_TEST = testFile(
  'import { execFileSync } from "node:child_process";',
  `test("prints each person's share", () => {
  const output = execFileSync(process.execPath, ["cli.js", "100", "3", "10"], { encoding: "utf8" });
  assert.equal(output, "36.67\\n36.67\\n36.66\\n");
});
`,
);

/** The replies to each conversation, by the first line of its prompt. */
export const DEMO_SCRIPT: Record<string, Step[]> = {
  "# Goal": [
    {
      say: "The repository is empty, so the first task creates the project. Splitting and tipping can then be built side by side.",
      calls: [
        [
          "submit_plan",
          { title: "Build a bill splitter", checks: ["npm test"], tasks: Object.values(TASKS) },
        ],
      ],
    },
  ],
  [`# Task: ${TASKS.money.title}`]: [
    {
      say: "I will keep money in whole cents, so that no rounding error can build up.",
      calls: [
        write("package.json", `${JSON.stringify(MANIFEST, null, 2)}\n`),
        write("src/money.js", MONEY),
        write("test/money.test.js", MONEY_TEST),
        RUN_TESTS,
      ],
    },
    { say: "Amounts are read into whole cents and formatted back. Text that is no amount is refused." },
  ],
  [`# Task: ${TASKS.split.title}`]: [
    {
      say: "Each person pays the bill divided by the number of people.",
      calls: [write("src/split.js", SPLIT), write("test/split.test.js", SPLIT_TEST)],
    },
    { say: "Added splitEvenly with tests. All tests pass." },
    {
      say: "The check is right: I never ran the tests, and rounding down loses a cent. The first people pay the rest.",
      calls: [["edit", SPLIT_FIX], RUN_TESTS],
    },
    {
      say: "splitEvenly gives the cents that are left over to the first people, so the shares add up to the bill.",
    },
  ],
  [`# Task: ${TASKS.tip.title}`]: [
    {
      say: "The tip is rounded once, on the total.",
      calls: [write("src/tip.js", TIP), write("test/tip.test.js", TIP_TEST), RUN_TESTS],
    },
    { say: "withTip adds a percentage to a bill and rounds to the nearest cent." },
  ],
  [`# Task: ${TASKS.command.title}`]: [
    {
      say: "First I will see what the other tasks have landed.",
      calls: [["search", { pattern: "^export", path: "src" }]],
    },
    {
      say: "The command only has to join the three modules.",
      calls: [write("cli.js", COMMAND), write("test/cli.test.js", COMMAND_TEST), RUN_TESTS],
    },
    { say: "`node cli.js AMOUNT PEOPLE [TIP]` prints each person's share, tip included." },
  ],
};
