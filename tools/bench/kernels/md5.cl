// Searches the keys of seven digits for a digest. Each item tries all the values of the first digit.
#define ROTATE(x, n) (((x) << (n)) | ((x) >> (32 - (n))))
#define F(x, y, z) (((x) & (y)) | (~(x) & (z)))
#define G(x, y, z) (((x) & (z)) | ((y) & ~(z)))
#define H(x, y, z) ((x) ^ (y) ^ (z))
#define I(x, y, z) ((y) ^ ((x) | ~(z)))
#define STEP(mix, word, k, n)                                                                                \
    {                                                                                                        \
        unsigned int t = a + mix(b, c, d) + k + word;                                                        \
        a = d;                                                                                               \
        d = c;                                                                                               \
        c = b;                                                                                               \
        b += ROTATE(t, n);                                                                                   \
    }

inline void digest_of(const unsigned int* words, unsigned int* digest) {
    unsigned int a = 0x67452301, b = 0xefcdab89, c = 0x98badcfe, d = 0x10325476;
    unsigned int w0 = words[0], w1 = words[1] | 0x80000000, bits = 56;
    STEP(F, w0, 0xd76aa478, 7);
    STEP(F, w1, 0xe8c7b756, 12);
    STEP(F, 0, 0x242070db, 17);
    STEP(F, 0, 0xc1bdceee, 22);
    STEP(F, 0, 0xf57c0faf, 7);
    STEP(F, 0, 0x4787c62a, 12);
    STEP(F, 0, 0xa8304613, 17);
    STEP(F, 0, 0xfd469501, 22);
    STEP(F, 0, 0x698098d8, 7);
    STEP(F, 0, 0x8b44f7af, 12);
    STEP(F, 0, 0xffff5bb1, 17);
    STEP(F, 0, 0x895cd7be, 22);
    STEP(F, 0, 0x6b901122, 7);
    STEP(F, 0, 0xfd987193, 12);
    STEP(F, bits, 0xa679438e, 17);
    STEP(F, 0, 0x49b40821, 22);
    STEP(G, w1, 0xf61e2562, 5);
    STEP(G, 0, 0xc040b340, 9);
    STEP(G, 0, 0x265e5a51, 14);
    STEP(G, w0, 0xe9b6c7aa, 20);
    STEP(G, 0, 0xd62f105d, 5);
    STEP(G, 0, 0x02441453, 9);
    STEP(G, 0, 0xd8a1e681, 14);
    STEP(G, 0, 0xe7d3fbc8, 20);
    STEP(G, 0, 0x21e1cde6, 5);
    STEP(G, bits, 0xc33707d6, 9);
    STEP(G, 0, 0xf4d50d87, 14);
    STEP(G, 0, 0x455a14ed, 20);
    STEP(G, 0, 0xa9e3e905, 5);
    STEP(G, 0, 0xfcefa3f8, 9);
    STEP(G, 0, 0x676f02d9, 14);
    STEP(G, 0, 0x8d2a4c8a, 20);
    STEP(H, 0, 0xfffa3942, 4);
    STEP(H, 0, 0x8771f681, 11);
    STEP(H, 0, 0x6d9d6122, 16);
    STEP(H, bits, 0xfde5380c, 23);
    STEP(H, w1, 0xa4beea44, 4);
    STEP(H, 0, 0x4bdecfa9, 11);
    STEP(H, 0, 0xf6bb4b60, 16);
    STEP(H, 0, 0xbebfbc70, 23);
    STEP(H, 0, 0x289b7ec6, 4);
    STEP(H, w0, 0xeaa127fa, 11);
    STEP(H, 0, 0xd4ef3085, 16);
    STEP(H, 0, 0x04881d05, 23);
    STEP(H, 0, 0xd9d4d039, 4);
    STEP(H, 0, 0xe6db99e5, 11);
    STEP(H, 0, 0x1fa27cf8, 16);
    STEP(H, 0, 0xc4ac5665, 23);
    STEP(I, w0, 0xf4292244, 6);
    STEP(I, 0, 0x432aff97, 10);
    STEP(I, bits, 0xab9423a7, 15);
    STEP(I, 0, 0xfc93a039, 21);
    STEP(I, 0, 0x655b59c3, 6);
    STEP(I, 0, 0x8f0ccc92, 10);
    STEP(I, 0, 0xffeff47d, 15);
    STEP(I, w1, 0x85845dd1, 21);
    STEP(I, 0, 0x6fa87e4f, 6);
    STEP(I, 0, 0xfe2ce6e0, 10);
    STEP(I, 0, 0xa3014314, 15);
    STEP(I, 0, 0x4e0811a1, 21);
    STEP(I, 0, 0xf7537e82, 6);
    STEP(I, 0, 0xbd3af235, 10);
    STEP(I, 0, 0x2ad7d2bb, 15);
    STEP(I, 0, 0xeb86d391, 21);
    digest[0] = a + 0x67452301;
    digest[1] = b + 0xefcdab89;
    digest[2] = c + 0x98badcfe;
    digest[3] = d + 0x10325476;
}

__kernel void md5(__global unsigned int* found, unsigned int wanted, unsigned int mask, int keys, int base) {
    int id = get_global_id(0);
    union {
        unsigned char bytes[8];
        unsigned int words[2];
    } key = {{0}};
    int rest = id * base;
    for (int i = 0; i < 7; i++) {
        key.bytes[i] = rest % base;
        rest /= base;
    }
    for (int j = 0; j < base && id * base + j < keys; j++) {
        unsigned int digest[4];
        digest_of(key.words, digest);
        if ((digest[0] & mask) == wanted) found[id] = digest[1] ^ digest[2] ^ digest[3];
        ++key.bytes[0];
    }
}
