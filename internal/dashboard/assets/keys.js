// Tab goes from shoot to shoot. The arrow keys reach the cells, which would otherwise be a thousand stops.
const links = (parent) => [...(parent?.querySelectorAll("a") ?? [])];

export function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input")) return;
  const filter = document.querySelector("#filter input");
  const target = event.key === "/" ? filter : neighbour(event.target, event.key);
  if (target) {
    event.preventDefault();
    target.focus();
  }
}

function neighbour(link, key) {
  const cell = link.closest(".matrix th, .matrix td");
  if (!cell) return undefined;
  const row = cell.parentElement;
  const across = links(row);
  const down = [...row.closest("table").rows].map((other) => (other === row ? link : links(other.cells[cell.cellIndex])[0])).filter(Boolean);
  return {
    ArrowLeft: across[across.indexOf(link) - 1],
    ArrowRight: across[across.indexOf(link) + 1],
    ArrowUp: down[down.indexOf(link) - 1],
    ArrowDown: down[down.indexOf(link) + 1],
    Home: across.at(0),
    End: across.at(-1),
  }[key];
}
