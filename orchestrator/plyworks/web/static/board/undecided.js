// What a review says of the moves that it could not decide.

/**
 * Takes the moves' numbers in rising order, and writes runs of them as ranges.
 * @param {number[]} numbers
 */
export function undecidedText(numbers) {
  const firsts = numbers.filter((it, index) => numbers[index - 1] !== it - 1);
  const lasts = numbers.filter((it, index) => numbers[index + 1] !== it + 1);
  const listed = firsts.map((it, run) => (it === lasts[run] ? it : `${it}-${lasts[run]}`));
  return numbers.length === 1
    ? `Move ${listed[0]} is undecided: it may have thrown a win away.`
    : `Moves ${listed.join(", ")} are undecided: they may have thrown a win away.`;
}
