export interface Linked {
  key: string;
  dependsOn: string[];
}

export interface Cell {
  column: number;
  /** Fractional where a task sits between the rows of those that it depends on. */
  row: number;
}

/** Each task's column is the length of the longest chain before it. A draft may hold cycles, which are cut anywhere. */
function columnsOf(tasks: Linked[]): Map<string, number> {
  const dependencies = new Map(tasks.map((task) => [task.key, task.dependsOn]));
  const columns = new Map<string, number>();

  function columnOf(key: string): number {
    const known = columns.get(key);
    if (known !== undefined) return known;
    columns.set(key, -1);
    const column = 1 + Math.max(-1, ...(dependencies.get(key) ?? []).map(columnOf));
    columns.set(key, column);
    return column;
  }

  for (const task of tasks) columnOf(task.key);
  return columns;
}

/** Places tasks left to right, each as near as there is room to the middle of those that it depends on. */
export function layOut(tasks: Linked[]): Map<string, Cell> {
  const columns = columnsOf(tasks);
  const cells = new Map<string, Cell>();

  function wishedRow({ dependsOn }: Linked): number {
    const rows = dependsOn.flatMap((key) => cells.get(key)?.row ?? []);
    return rows.length > 0 ? rows.reduce((sum, row) => sum + row) / rows.length : 0;
  }

  const lastColumn = Math.max(...columns.values());
  for (let column = 0; column <= lastColumn; column++) {
    const wishes = tasks
      .filter((task) => columns.get(task.key) === column)
      .map((task) => ({ key: task.key, wish: wishedRow(task) }))
      .sort((a, b) => a.wish - b.wish);
    let firstFree = 0;
    for (const { key, wish } of wishes) {
      const row = Math.max(wish, firstFree);
      cells.set(key, { column, row });
      firstFree = row + 1;
    }
  }
  return cells;
}
