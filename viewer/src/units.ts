// Numbers as the command line words them (src/output/units.c).

const UNITS = ["ns", "us", "ms", "s"];

/** Three figures and a unit. */
export function duration(time: number): string {
  const ns = Math.round(time);
  let precision = 1;
  while (precision < 1e9 && ns + Math.floor(precision / 2) >= precision * 1000) precision *= 10;
  const rounded = Math.floor((ns + Math.floor(precision / 2)) / precision) * precision;
  let unit = 0;
  while (unit + 1 < UNITS.length && rounded >= 1000 ** (unit + 1)) unit++;
  const decimals = Math.max(3 * unit - Math.round(Math.log10(precision)), 0);
  return `${(rounded / 1000 ** unit).toFixed(decimals)} ${UNITS[unit]}`;
}

/** As it can be typed: "250us". */
export function exactDuration(ns: number): string {
  let unit = 0;
  while (unit + 1 < UNITS.length && ns >= 1000 ** (unit + 1)) unit++;
  return `${ns / 1000 ** unit}${UNITS[unit]}`;
}

export function parseDuration(text: string): number | null {
  const match = /^\s*(\d+\.?\d*|\.\d+)\s*(ns|us|µs|ms|s)\s*$/.exec(text);
  return match && Math.round(Number(match[1]) * 1000 ** UNITS.indexOf(match[2].replace("µ", "u")));
}

export function refusal(text: string): string {
  return `"${text}" is not a duration. Give one above 0 with its unit, such as 250us.`;
}

/** On the trace's own clock, as --begin takes it. */
export function seconds(origin: bigint, time: number, decimals = 9): string {
  const unit = 10n ** BigInt(9 - decimals);
  const ns = origin + BigInt(Math.round(time));
  const digits = String(((ns < 0n ? 0n : ns) + unit / 2n) / unit).padStart(decimals + 1, "0");
  return decimals ? `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}` : digits;
}

export function count(number: number): string {
  return number.toLocaleString("en-US");
}

export function share(part: number, whole: number): string {
  const percent = (100 * part) / whole;
  if (percent > 0 && percent < 0.05) return "<0.1%";
  return percent <= 0 || percent >= 100 ? `${percent.toFixed(0)}%` : `${Math.min(percent, 99.9).toFixed(1)}%`;
}

/** The greatest of 1, 2, 5, 10 and so on that is at most the number. */
export function roundDown(number: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(number, 1)));
  return power * ([5, 2].find((digit) => digit * power <= number) ?? 1);
}

export function clamp(number: number, least: number, most: number): number {
  return Math.max(least, Math.min(number, most));
}
