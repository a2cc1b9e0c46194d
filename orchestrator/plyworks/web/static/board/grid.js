// The squares' names, which follow the board's labels as the game's moves do.

/** @typedef {{files: string[], ranks: number, rank_labels?: string[]}} View */
/** @typedef {{name: string, file: number, rank: number}} Place From the bottom left, from 0. */

/**
 * Files are a to z, then aa.
 * @param {number} file
 */
const letters = (file) =>
  (file < 26 ? "" : String.fromCharCode(96 + Math.floor(file / 26))) +
  String.fromCharCode(97 + (file % 26));

/** @type {(labels: string[], pattern: RegExp) => boolean} */
const canName = (labels, pattern) =>
  labels.every((it) => pattern.test(it)) && new Set(labels).size === labels.length;

/**
 * From the top.
 * @param {View} view
 */
export const rankLabels = ({ ranks, rank_labels: labels }) =>
  labels ?? Array.from({ length: ranks }, (_, above) => String(ranks - above));

/**
 * Every square by its name, from the top left. Labels that cannot make a name give way to a1's.
 * @param {View} view
 * @returns {Map<string, Place>}
 */
export function placesOf(view) {
  const [files, ranks] = [view.files, rankLabels(view)];
  const [hasLetters, hasNumbers] = [canName(files, /^[a-z]+$/), canName(ranks, /^\d+$/)];
  const places = ranks.flatMap((number, above) =>
    files.map((letter, file) => {
      const rank = ranks.length - 1 - above;
      const name = (hasLetters ? letter : letters(file)) + (hasNumbers ? number : rank + 1);
      return { name, file, rank };
    }),
  );
  return new Map(places.map((it) => [it.name, it]));
}
