// Numbers, times and the API's names, in words.

/** The reader's time zone. */
export const ZONE = new Intl.DateTimeFormat().resolvedOptions().timeZone;

/** @type {Record<string, string>} */
export const SHOWS = { down: "Down", late: "Late", up: "Up", idle: "Idle", paused: "Paused" };

/** @type {Record<string, string>} */
export const KINDS = {
  "always-on": "Always on",
  "scale-to-zero": "Scale to zero",
  presence: "Presence",
  ephemeral: "Ephemeral",
};

const COUNT = new Intl.NumberFormat("en");
const NUMBER = new Intl.NumberFormat("en", { maximumSignificantDigits: 12 });

/** @param {number} whole */
export const count = (whole) => COUNT.format(whole);

/** @param {number} value One that a run reported, which can be of any size. */
export const number = (value) =>
  String(value).includes("e") ? value.toPrecision(3) : NUMBER.format(value);

/**
 * Rounded down, so that only a clean record reads 100%.
 * @param {number | null} part
 */
export const uptime = (part) =>
  part === null ? "–" : `${Math.floor(part * 10_000 + 1e-9) / 100}%`;

/** @param {number} number @param {string} noun */
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} from @param {string} to */
export const secondsBetween = (from, to) => (Date.parse(to) - Date.parse(from)) / 1000;

/**
 * Such as 45s, 12m, 3h 5m or 2d 4h.
 * @param {number} seconds
 */
export function duration(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  const minutes = Math.floor(whole / 60);
  const hours = Math.floor(minutes / 60);
  if (whole < 60) return `${whole}s`;
  if (minutes < 60) return `${minutes}m`;
  if (hours < 24) return `${hours}h ${minutes % 60}m`.replace(" 0m", "");
  return `${Math.floor(hours / 24)}d ${hours % 24}h`.replace(" 0h", "");
}

/**
 * Finer than `duration`, for a run: 120ms, 4.2s or 12m 30s.
 * @param {number} seconds
 */
export function exactDuration(seconds) {
  if (seconds > 0 && seconds < 1) return `${Math.round(seconds * 1000)}ms`;
  if (seconds < 10) return `${Number(seconds.toFixed(1))}s`;
  const rest = Math.floor(seconds % 60);
  return duration(seconds) + (seconds >= 60 && seconds < 3600 && rest ? ` ${rest}s` : "");
}

/**
 * `now` is always the server's, since the reader's clock may be wrong.
 * @param {string} time @param {string} now
 */
export function relative(time, now) {
  const ahead = secondsBetween(now, time);
  if (Math.abs(ahead) < 1) return "just now";
  return ahead > 0 ? `in ${duration(ahead)}` : `${duration(-ahead)} ago`;
}

const SECOND = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const MINUTE = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const DATE = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

/**
 * In the reader's zone, with the date unless it is today.
 * @param {string} time @param {string} now
 */
export function clock(time, now, format = SECOND) {
  const then = new Date(time);
  const today = then.toDateString() === new Date(now).toDateString();
  return today ? format.format(then) : `${DATE.format(then)}, ${format.format(then)}`;
}

/** @param {string} time @param {string} now */
export const shortClock = (time, now) => clock(time, now, MINUTE);

/** @type {Intl.DateTimeFormatOptions} */
const DAY = { weekday: "short", month: "short", day: "numeric" };
const WEEKDAY = new Intl.DateTimeFormat(undefined, DAY);
const WEEKDAY_AND_YEAR = new Intl.DateTimeFormat(undefined, { ...DAY, year: "numeric" });

/**
 * As the clocks show it in the zone that it is written in.
 * @param {string} time
 */
export const zonedTime = (time, format = WEEKDAY_AND_YEAR) =>
  `${format.format(new Date(`${time.slice(0, 10)}T12:00`))}, ${time.slice(11, 19).replace(/(:..):00$/, "$1")}`;

/** @param {string} time One of the coming weeks, to the minute. */
export const shortZonedTime = (time) => zonedTime(time.slice(0, 16), WEEKDAY);

// A date is text such as 2027-01-05.

/** @param {string} date */
export const dateInWords = (date) => DATE.format(new Date(`${date}T12:00`));

/** @param {string} date @param {number} days @returns {string} Anything but a date stays as it is. */
export const addDays = (date, days) =>
  new Date(Date.parse(date) + days * 86_400_000).toJSON()?.slice(0, 10) ?? date;

/** @param {string} time In the reader's zone. */
export const dateOf = (time) =>
  new Date(Date.parse(time) - new Date(time).getTimezoneOffset() * 60_000).toJSON().slice(0, 10);

/** @param {number} part @param {number} whole */
export const percent = (part, whole) =>
  `${(whole > 0 ? 100 * Math.min(Math.max(part / whole, 0), 1) : 100).toFixed(2)}%`;
