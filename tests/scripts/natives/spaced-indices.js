// Widely spaced indices make a dictionary, although each is near the last. Closer ones stay fast.
for (const stride of [500, 4]) {
  const slots = [];
  for (let index = 0; index < 3000; index++) slots[index * stride] = index;
  console.log(%HasDictionaryElements(slots), slots.length, slots[2999 * stride], Object.keys(slots).length);
}
