/* Big-endian fields, as on the wire. */
#ifndef IBMOND_UTIL_BYTES_H
#define IBMOND_UTIL_BYTES_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t get_be(const uint8_t *bytes, size_t size)
{
	uint64_t value = 0;

	for (size_t i = 0; i < size; i++)
		value = value << 8 | bytes[i];
	return value;
}

static inline void put_be(uint8_t *bytes, size_t size, uint64_t value)
{
	for (; size > 0; value >>= 8)
		bytes[--size] = (uint8_t)value;
}

/* Up to 32 bits, at an offset in bits from the most significant one of the first byte. */
static inline uint32_t get_bits(const uint8_t *bytes, size_t offset, size_t bits)
{
	size_t end = offset + bits;
	uint64_t covering = get_be(bytes + offset / 8, (end + 7) / 8 - offset / 8);

	return (uint32_t)(covering >> (-end % 8) & (((uint64_t)1 << bits) - 1));
}

/* Bits high to low of the dword at a byte, as Mellanox's tables write them. */
static inline uint32_t dword_bits(const uint8_t *bytes, size_t byte, unsigned high, unsigned low)
{
	return get_bits(bytes, byte * 8 + 31 - high, high - low + 1);
}

#endif
