#include "expect.cuh"

__device__ void arithmetic(int* tally) {
    EXPECT(hide(-7) / hide(2) == -3 && hide(-7) % hide(2) == -1 && hide(7u) % hide(4u) == 3);
    EXPECT(hide(-7) / 3 == -2 && hide(4000000000u) / 7 == 571428571);
    EXPECT(hide(-9000000000ll) / hide(7ll) == -1285714285 && hide(~0ull) % hide(10ull) == 5);
    EXPECT((short)(hide<short>(-300) / hide<short>(7)) == -42);
    EXPECT((unsigned char)(hide<unsigned char>(200) + hide<unsigned char>(100)) == 44);
    EXPECT((signed char)hide(0x180) == -128 && (long long)hide<short>(-2) == -2);
    EXPECT(min(hide(-1), hide(1)) == -1 && min(hide(~0u), hide(1u)) == 1);
    EXPECT(max(hide(-5ll), hide(3ll)) == 3 && abs(hide(-5)) == 5 && llabs(hide(-5ll)) == 5);
    EXPECT(__mulhi(hide(-1), hide(1)) == -1 && __umulhi(hide(~0u), hide(~0u)) == ~0u - 1);
    EXPECT(__mul64hi(hide(-2ll), hide(1ll << 62)) == -1);
    EXPECT(__umul64hi(hide(~0ull), hide(~0ull)) == ~0ull - 1);
    EXPECT(__mul24(hide(0xFFFFFF), hide(3)) == -3 && __umul24(hide(0x1000002u), hide(3u)) == 6);
    EXPECT(__sad(hide(-3), hide(4), 10) == 17 && __usad(hide(3u), hide(9u), 1) == 7);
    EXPECT(__hadd(hide(-3), hide(8)) == 2 && __urhadd(hide(~0u), hide(2u)) == 0x80000001);
    EXPECT(__dp4a(hide(0x01FF0203), hide(0x01020304), 100) == 117);
    EXPECT(__dp2a_hi(hide(0x00020003u), hide(0x05040000u), 1u) == 23);
}

__device__ void bits(int* tally) {
    EXPECT(hide(-16) >> hide(2) == -4 && hide(0x80000000u) >> hide(31) == 1);
    EXPECT(hide(1ll) << hide(40) == 0x10000000000 && hide(-1ll << 40) >> hide(39) == -2);
    EXPECT((hide(0xABCD1234u) >> 12 & 0xFF) == 0xD1 && (hide(0x0F00) << 20 >> 28) == -1);
    EXPECT(__popc(hide(0xF0F1u)) == 9 && __popcll(hide(~0ull)) == 64);
    EXPECT(__clz(hide(0)) == 32 && __clz(hide(1)) == 31 && __clzll(hide(1ll << 40)) == 23);
    EXPECT(__ffs(hide(0)) == 0 && __ffs(hide(8)) == 4 && __ffsll(hide(1ll << 40)) == 41);
    EXPECT(__brev(hide(1u)) == 0x80000000 && __brevll(hide(6ull)) == 3ull << 61);
    EXPECT(__byte_perm(hide(0x33221100u), hide(0x77665544u), hide(0x7250)) == 0x77225500);
    EXPECT(__funnelshift_r(hide(0x10u), hide(1u), hide(36)) == 0x10000001);
    EXPECT(__funnelshift_lc(hide(5u), hide(9u), hide(40)) == 5);
    EXPECT(__fns(hide(0b101100u), 0, hide(2)) == 3 && __fns(hide(1u), 1, hide(1)) == ~0u);
    EXPECT(__vadd4(hide(0x01FF0180u), hide(0x01010180u)) == 0x02000200);
    EXPECT(__vabsdiffu4(hide(0x0A01FF00u), hide(0x010A00FFu)) == 0x0909FFFF);
    EXPECT(__vsadu4(hide(0x0A01FF00u), hide(0x010A00FFu)) == 528);
    EXPECT(__vmaxs2(hide(0xFFFF0005u), hide(0x0001FFFBu)) == 0x00010005);
    EXPECT(__vimax3_s32(hide(1), hide(9), hide(-4)) == 9 && __vimin_s32_relu(hide(-1), 4) == 0);
}

__device__ void carries(int* tally) {
    unsigned low = hide(~0u), high = hide(1u);
    asm("add.cc.u32 %0, %0, 1; addc.u32 %1, %1, 0;" : "+r"(low), "+r"(high));
    EXPECT(low == 0 && high == 2);
    asm("sub.cc.u32 %0, %0, 1; subc.u32 %1, %1, 0;" : "+r"(low), "+r"(high));
    EXPECT(low == ~0u && high == 1);
    asm("mad.lo.cc.u32 %0, %2, %2, %0; madc.hi.u32 %1, %2, %2, %1;"
        : "+r"(low), "+r"(high)
        : "r"(hide(0x10001u)));
    EXPECT(low == 0x20000 && high == 3);
}

__global__ void integers(int* tally) {
    arithmetic(tally);
    bits(tally);
    carries(tally);
}
