// Draws the overview's charts from the JSON in the page.
const { labels, marks, charts } = JSON.parse(document.getElementById("charts").textContent);
const COLOURS = ["#4f5bd5", "#21a6a1", "#e5a124", "#a9b0c5"];
const SEVERITIES = { Critical: "#d6455d", Warning: "#e5a124", Suggestion: "#8f98e8" };
const format = (options) => new Intl.NumberFormat("en-US", options).format;
const UNITS = {
  usd: format({ style: "currency", currency: "USD", maximumFractionDigits: 3, trailingZeroDisplay: "stripIfInteger" }),
  share: format({ style: "percent" }),
  seconds: (value) => `${value} s`,
  count: format({}),
};

// Marks whose numbers would overlap share one label, such as "2-4".
function markLabels(ctx, places) {
  const label = (first, last) => {
    const text = first === last ? `${first + 1}` : `${first + 1}-${last + 1}`;
    return { first, text, x: (places[first] + places[last]) / 2, half: Math.max(7.5, ctx.measureText(text).width / 2 + 4) };
  };
  const placed = [];
  places.forEach((_, index) => {
    let next = label(index, index);
    while (placed.length && placed.at(-1).x + placed.at(-1).half >= next.x - next.half) next = label(placed.pop().first, index);
    placed.push(next);
  });
  return placed;
}

const markLines = {
  id: "marks",
  afterDatasetsDraw({ ctx, chartArea: { left, width, top, bottom } }) {
    ctx.save();
    Object.assign(ctx, { font: "10px system-ui", textAlign: "center", textBaseline: "middle", strokeStyle: "#8b92a8" });
    ctx.setLineDash([3, 3]);
    const places = marks.map((mark) => left + (width * mark.place) / labels.length);
    for (const x of places) {
      ctx.beginPath();
      ctx.moveTo(x, top);
      ctx.lineTo(x, bottom);
      ctx.stroke();
    }
    for (const { text, x, half } of markLabels(ctx, places)) {
      ctx.beginPath();
      ctx.roundRect(x - half, top - 16.5, 2 * half, 15, 7.5);
      ctx.fillStyle = "#636b82";
      ctx.fill();
      ctx.fillStyle = "#fff";
      ctx.fillText(text, x, top - 8.5);
    }
    ctx.restore();
  },
};

const marksAt = ([{ dataIndex }]) => marks.filter((mark) => Math.floor(mark.place) === dataIndex).map((mark) => mark.text);

Object.assign(Chart.defaults, { animation: false, maintainAspectRatio: false, color: "#636b82" });
Object.assign(Chart.defaults.font, { family: "system-ui, sans-serif", size: 11 });

document.querySelectorAll("canvas").forEach((canvas, place) => {
  const { kind, unit, series } = charts[place];
  const stacked = kind === "bar";
  const datasets = series.map((each, index) => {
    const colour = SEVERITIES[each.label] ?? COLOURS[index];
    return { ...each, borderColor: colour, backgroundColor: colour, borderWidth: stacked ? 0 : 2, pointRadius: 1.5, clip: false, maxBarThickness: 36 };
  });
  new Chart(canvas, {
    type: kind,
    data: { labels, datasets },
    plugins: [markLines],
    options: {
      layout: { padding: { top: 18, right: 18 } },
      interaction: { mode: "index", intersect: false },
      scales: {
        x: { stacked, offset: true, grid: { display: false }, ticks: { maxRotation: 0, maxTicksLimit: 5 } },
        y: {
          stacked,
          beginAtZero: true,
          max: unit === "share" ? 1 : undefined,
          border: { display: false },
          grid: { color: "#eef0f5" },
          ticks: { maxTicksLimit: 6, precision: unit === "count" ? 0 : undefined, callback: (value) => UNITS[unit](value) },
        },
      },
      plugins: {
        legend: { position: "bottom", labels: { boxWidth: 8, boxHeight: 8 } },
        tooltip: {
          callbacks: {
            label: ({ dataset, raw }) => `${dataset.label}: ${raw === null ? "none" : UNITS[unit](raw)}`,
            footer: marksAt,
          },
        },
      },
    },
  });
});
