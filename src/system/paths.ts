// Questions about absolute paths, asked without looking at the disk.

/** Whether `path` is `folder` or lies below it. */
export function isWithin(folder: string, path: string): boolean {
  return `${path}/`.startsWith(`${folder}/`);
}

/** Where `path` is once the folder `from` has become `to`. A path outside that folder stays as it is. */
export function rebased(path: string, { from, to }: { from: string; to: string }): string {
  return isWithin(from, path) ? to + path.slice(from.length) : path;
}

/** Finds a folder where a text names it. For /app: "PATH=/app/bin:/bin" and "cd /app", but not "/src/app" or "/apple". */
export function mentionsOf(folder: string): RegExp {
  return new RegExp(
    `(?<=^|[\\s=:;,"'(]|file://|(?:^|\\s)-[A-Za-z])${RegExp.escape(folder)}(?![\\w.@+~-]|\\P{ASCII})`,
    "gu",
  );
}
