/**
 * Looks at a word, which is four bytes in little-endian order, for one that is a quote, a backslash or not printable ASCII.
 * The lowest bit that is set is the top bit of the first such byte. Zero means that JSON holds all four as they are.
 */
export function marksIn(word: number): number {
  // A subtraction sets a byte's top bit only if that byte, or one before it, was too small.
  const isControl = word - 0x20202020;
  const isDelete = word + 0x01010101;
  const isQuote = (word ^ 0x22222222) - 0x01010101;
  const isBackslash = (word ^ 0x5c5c5c5c) - 0x01010101;
  return (word | isControl | isDelete | isQuote | isBackslash) & 0x80808080;
}
