// The page can be read without this.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

for (const table of all("table.wide, .scroll > table")) {
  const columns = all("thead th", table).map((th) => th.innerHTML.replace(/<br>/g, " ").replace(/<.*?>/g, ""));
  all("tbody td", table).forEach((td) => (td.dataset.column = columns[td.cellIndex]));
  table.classList.add("cards");
}

// MLflow previews the page in a sandbox, where following a link within it is blocked.
for (const link of all('a[href^="#"]')) {
  link.onclick = (event) => {
    if (location.protocol === "blob:" || window !== top) event.preventDefault();
    document.getElementById(link.getAttribute("href").slice(1)).scrollIntoView();
  };
}

for (const search of all(".search")) {
  search.hidden = false;
  search.oninput = ({ target }) => {
    for (const topic of all(".topic")) {
      const rows = all("tbody tr", topic);
      rows.forEach((row) => (row.hidden = !row.textContent.toLowerCase().includes(target.value.toLowerCase())));
      topic.hidden = rows.every((row) => row.hidden);
    }
  };
}

onbeforeprint = () => all("details").forEach((details) => (details.open = true));
