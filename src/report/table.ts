/** Rows as aligned columns. Columns from `firstNumeric` on are aligned to the right. */
export function formatTable(rows: readonly (readonly string[])[], firstNumeric = Infinity): string[] {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const padded = (cell: string, column: number): string =>
    column < firstNumeric ? cell.padEnd(widths[column] ?? 0) : cell.padStart(widths[column] ?? 0);
  return rows.map((row) => row.map(padded).join("  ").trimEnd());
}
