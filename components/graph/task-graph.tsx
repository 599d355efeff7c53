import clsx from "clsx";
import { useTranslations } from "next-intl";
import { type CSSProperties, type ReactNode, useEffect, useRef } from "react";
import { Section } from "@/components/ui/page";
import { Scroller } from "@/components/ui/scroller";
import { Segmented } from "@/components/ui/segmented";
import { type AnyStatus, StatusIcon } from "@/components/ui/status";
import { useUrlState } from "@/components/ui/use-url-state";
import { type Cell, type Linked, layOut } from "./layout";

const NODE = { width: 272, height: 54 };
const STEP = { x: NODE.width + 48, y: NODE.height + 10 };
const VIEWS = ["graph", "list"] as const;
/** Above this many tasks, most of a graph is out of view, so the list comes first. */
const MAX_GRAPH_BY_DEFAULT = 16;

export interface GraphTask extends Linked {
  title: string;
  note: string;
  status?: AnyStatus;
}

interface Props {
  tasks: GraphTask[];
  selectedKey: string | undefined;
  onSelect(key: string): void;
  actions?: ReactNode;
}

function curve(from: Cell, to: Cell): string {
  const [x1, y1] = [from.column * STEP.x + NODE.width, from.row * STEP.y + NODE.height / 2];
  const [x2, y2] = [to.column * STEP.x, to.row * STEP.y + NODE.height / 2];
  const bend = (STEP.x - NODE.width) / 2;
  const arrowhead = "m-5 -4l5 4l-5 4";
  return `M${x1} ${y1}C${x1 + bend} ${y1} ${x2 - bend} ${y2} ${x2 - 6} ${y2}h5${arrowhead}`;
}

function Edges({
  tasks,
  cells,
  selectedKey,
}: Pick<Props, "tasks" | "selectedKey"> & { cells: Map<string, Cell> }) {
  const paths = { plain: "", selected: "" };
  for (const task of tasks) {
    for (const key of task.dependsOn) {
      const [from, to] = [cells.get(key), cells.get(task.key)];
      const isSelected = selectedKey === key || selectedKey === task.key;
      if (from && to) paths[isSelected ? "selected" : "plain"] += curve(from, to);
    }
  }
  return (
    <svg
      aria-hidden="true"
      fill="none"
      strokeWidth={1.5}
      className="absolute size-full overflow-visible max-md:hidden"
    >
      <path d={paths.plain} className="stroke-edge" />
      <path d={paths.selected} className="stroke-accent" />
    </svg>
  );
}

function sizeOf(cells: Map<string, Cell>): CSSProperties {
  const all = [...cells.values()];
  return {
    "--width": `${Math.max(...all.map((cell) => cell.column)) * STEP.x + NODE.width}px`,
    "--height": `${Math.max(...all.map((cell) => cell.row)) * STEP.y + NODE.height}px`,
    "--node-width": `${NODE.width}px`,
  } as CSSProperties;
}

/** Scrolls the area, and not the page around it, until its selected task is in view. */
function reveal(area: HTMLElement | null): void {
  const node = area?.querySelector("[aria-pressed=true]")?.getBoundingClientRect();
  if (!area || !node) return;
  const view = area.getBoundingClientRect();
  if (node.left < view.left || node.right > view.right)
    area.scrollLeft += node.left - view.left - (view.width - node.width) / 2;
  if (node.top < view.top || node.bottom > view.bottom)
    area.scrollTop += node.top - view.top - (view.height - node.height) / 2;
}

/** Tasks to choose from: a graph where some depend on others and the screen is wide, and otherwise a list. */
export function TaskGraph({ tasks, selectedKey, onSelect, actions }: Props) {
  const t = useTranslations("graph");
  const [url, setUrl] = useUrlState();
  const area = useRef<HTMLDivElement>(null);
  const hasEdges = tasks.some((task) => task.dependsOn.length > 0);
  const view =
    VIEWS.find((name) => name === url.get("view")) ??
    (tasks.length > MAX_GRAPH_BY_DEFAULT ? "list" : "graph");
  const cells = hasEdges && view === "graph" ? layOut(tasks) : null;

  // biome-ignore lint/correctness/useExhaustiveDependencies: both move the selected task, which `reveal` finds in the page
  useEffect(() => reveal(area.current), [selectedKey, view]);

  const viewSwitch = hasEdges && (
    <div className="max-md:hidden">
      <Segmented
        label={t("view")}
        value={view}
        options={VIEWS.map((value) => ({ value, label: t(value) }))}
        onChange={(value) => setUrl({ view: value })}
      />
    </div>
  );

  return (
    <Section
      title={t("title")}
      actions={
        <>
          {actions}
          {viewSwitch}
        </>
      }
    >
      <Scroller
        ref={area}
        label={t("count", { count: tasks.length })}
        className="max-h-80 rounded-lg border bg-sunken p-3"
      >
        <div
          className={clsx(cells && "relative mx-auto md:h-(--height) md:w-(--width)")}
          style={cells ? sizeOf(cells) : undefined}
        >
          {cells && <Edges tasks={tasks} cells={cells} selectedKey={selectedKey} />}
          <ul className="grid grid-cols-[repeat(auto-fill,minmax(16rem,1fr))] gap-2">
            {tasks.map((task) => {
              const cell = cells?.get(task.key);
              return (
                <li
                  key={task.key}
                  className={clsx(cell && "md:absolute md:w-(--node-width)")}
                  style={cell && { left: cell.column * STEP.x, top: cell.row * STEP.y }}
                >
                  <button
                    type="button"
                    title={task.title}
                    aria-pressed={task.key === selectedKey}
                    onClick={() => onSelect(task.key)}
                    style={{ height: NODE.height }}
                    className="card flex w-full items-center gap-2.5 px-3 text-left shadow-xs hover:border-edge aria-pressed:border-accent aria-pressed:ring-1 aria-pressed:ring-accent"
                  >
                    {task.status && <StatusIcon status={task.status} isDecorative />}
                    <span className="min-w-0">
                      <span className="block truncate font-medium">{task.title}</span>
                      <span className="block truncate text-muted text-xs">{task.note}</span>
                    </span>
                  </button>
                </li>
              );
            })}
          </ul>
        </div>
      </Scroller>
    </Section>
  );
}
