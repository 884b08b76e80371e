// A table that a click on a heading sorts, and that shows more rows on request.

const FIRST_ROWS = 10;

class SortedTable {
  constructor(table, more, onChoose) {
    Object.assign(this, { table, more, onChoose });
    more.onclick = () => this.draw(4 * this.most);
  }

  // A column has a label, and functions that give an item's value to sort by and perhaps its text.
  fill(columns, items, by, sign) {
    Object.assign(this, { columns, items: [...items] });
    this.sort(by, sign);
  }

  // Missing values come last in either direction.
  sort(by, sign) {
    Object.assign(this, { by, sign });
    this.items.sort((one, other) => {
      const [a, b] = [by.value(one), by.value(other)];
      return (a === null) - (b === null) || sign * ((a > b) - (a < b));
    });
    this.draw(FIRST_ROWS);
  }

  heading(column) {
    const onclick = () => this.sort(column, column === this.by ? -this.sign : (column.sign ?? 1));
    const ariaSort = column !== this.by ? null : this.sign > 0 ? "ascending" : "descending";
    return element("th", { ariaSort }, element("button", { onclick }, column.label));
  }

  row(item) {
    const cells = this.columns.map((column) => element("td", {}, (column.text ?? column.value)(item) ?? ""));
    const onclick = () => this.onChoose(item);
    const onkeydown = (event) => event.key === "Enter" && onclick();
    return element("tr", { item, onclick, onkeydown, tabIndex: 0 }, ...cells);
  }

  draw(most) {
    this.most = most;
    const head = element("tr", {}, ...this.columns.map((column) => this.heading(column)));
    const rows = this.items.slice(0, most).map((item) => this.row(item));
    this.table.replaceChildren(element("thead", {}, head), element("tbody", {}, ...rows));
    this.more.hidden = this.items.length <= most;
    this.more.textContent = `Show more of ${counted(this.items.length)}`;
    this.highlight(this.isChosen);
  }

  highlight(isChosen) {
    this.isChosen = isChosen;
    for (const row of this.table.tBodies[0].rows) row.ariaSelected = !!isChosen?.(row.item);
  }
}
