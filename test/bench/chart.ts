const COLOURS = { tsshell: '#2563eb', Spark: '#ea580c', DuckDB: '#a3a3a3' };
const [LEFT, TOP, WIDTH, BAR, GAP] = [110, 40, 560, 11, 9];

/** An SVG with a group of bars per job. `seconds[engine][job]` is a bar's length. */
export function chart(jobs, seconds, caption) {
  const engines = Object.keys(COLOURS).filter(engine => engine in seconds);
  const longest = Math.max(...engines.flatMap(engine => Object.values(seconds[engine])));
  const groupHeight = engines.length * BAR + GAP;
  const legend = engines.map(
    (engine, index) =>
      `<rect x="${LEFT + index * 90}" y="14" width="11" height="11" fill="${COLOURS[engine]}"/><text x="${LEFT + index * 90 + 16}" y="24">${engine}</text>`,
  );
  const groups = jobs.flatMap((job, row) => {
    const top = TOP + row * groupHeight;
    const bars = engines.flatMap((engine, index) => {
      const time = seconds[engine][job];
      if (time === undefined) return [];
      const [y, width] = [top + index * BAR, Math.max(1, Math.round((WIDTH * time) / longest))];
      return `<rect x="${LEFT}" y="${y}" width="${width}" height="${BAR - 1}" fill="${COLOURS[engine]}"/><text x="${LEFT + width + 4}" y="${y + 9}" font-size="10">${time.toFixed(2)}</text>`;
    });
    return [`<text x="${LEFT - 8}" y="${top + groupHeight / 2}" text-anchor="end">${job}</text>`, ...bars];
  });
  const size = `width="${LEFT + WIDTH + 50}" height="${TOP + jobs.length * groupHeight}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="12" role="img">`,
    `<title>${caption}</title><rect ${size} fill="white"/><text x="${LEFT + WIDTH + 40}" y="24" text-anchor="end">${caption}</text>`,
    ...legend,
    ...groups,
    '</svg>\n',
  ].join('\n');
}
