// More members like some picked ones: the others that are nearest to any of them.

let neighbours;

// Return the rows, nearest first, and whether the lists were long enough to be sure of them.
function similarTo(sources) {
  const { count, length } = data.neighbours;
  neighbours ??= [decoded(data.neighbours.rows, Uint16Array), decoded(data.neighbours.squares, Float32Array)];
  const [rows, squares] = neighbours;
  const isSource = new Set(sources);
  const gaps = new Map();
  rows.forEach((row, entry) => {
    // A distance serves both of its ends.
    const owner = Math.floor(entry / length);
    if (isSource.has(owner) === isSource.has(row)) return;
    const other = isSource.has(row) ? owner : row;
    gaps.set(other, Math.min(gaps.get(other) ?? Infinity, squares[entry]));
  });
  const found = [...gaps.keys()].sort((a, b) => gaps.get(a) - gaps.get(b) || a - b).slice(0, count);
  const reaches = (row) => squares[(row + 1) * length - 1] >= gaps.get(found[count - 1]);
  const isExact = sources.length + count <= length || length === allRows.length || sources.every(reaches);
  return [found, isExact];
}
