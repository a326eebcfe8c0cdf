#include "expect.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

__device__ unsigned bits(float x) {
    return __float_as_uint(x);
}

__device__ void rounding(int* tally) {
    const float one = hide(1.0f), tiny = hide(1e-10f), three = hide(3.0f);
    EXPECT(__fadd_rn(one, tiny) == 1 && bits(__fadd_ru(one, tiny)) == 0x3F800001);
    EXPECT(bits(__fsub_rz(one, tiny)) == 0x3F7FFFFF && bits(__fsub_rd(one, one)) == 0x80000000);
    EXPECT(bits(one / three) == 0x3EAAAAAB && bits(__fdiv_rd(one, three)) == 0x3EAAAAAA);
    EXPECT(bits(__fmaf_ru(tiny, tiny, one)) == 0x3F800001 && __fmaf_rd(tiny, tiny, one) == 1);
    EXPECT(fmaf(hide(4097.0f), hide(4097.0f), hide(-16785408.0f)) == 1);
    EXPECT(bits(sqrtf(hide(2.0f))) == 0x3FB504F3 && bits(__fsqrt_ru(hide(2.0f))) == 0x3FB504F4);
    EXPECT(__dadd_ru(hide(1.0), hide(1e-30)) > 1 && __dmul_rz(hide(0.1), hide(10.0)) == 1);
    EXPECT(__ddiv_ru(hide(1.0), hide(3.0)) > __ddiv_rd(hide(1.0), hide(3.0)));
    const float big = hide(4097.0f), near = hide(16785408.0f);
    EXPECT(__fsub_rn(__fmul_rn(big, big), near) == 0);
    EXPECT(bits(hide(1e-30f) * hide(1e-10f)) == 0x000116C2);
}

__device__ void special_values(int* tally) {
    const float zero = hide(0.0f), nan = zero / hide(0.0f), infinity = hide(1.0f) / zero;
    EXPECT(bits(infinity - hide(infinity)) == 0x7FFFFFFF);
    EXPECT(isnan(nan) && isinf(infinity) && !isfinite(infinity) && signbit(hide(-0.0f)));
    EXPECT(!(nan < 1) && !(hide(nan) >= 1) && nan != hide(nan));
    EXPECT(fminf(nan, hide(2.0f)) == 2 && fmaxf(hide(2.0f), nan) == 2);
    EXPECT(fmin(hide(-1.0), hide(2.0)) == -1 && copysignf(hide(2.0f), hide(-0.0f)) == -2);
    EXPECT(__saturatef(hide(1.5f)) == 1 && __saturatef(nan) == 0 && fabsf(hide(-2.0f)) == 2);
    EXPECT(__float2int_rz(nan) == 0 && __float2int_rz(infinity) == 0x7FFFFFFF);
    EXPECT(__float2uint_rz(hide(-3.0f)) == 0 && __float2int_rz(hide(-1e20f)) == -0x7FFFFFFF - 1);
    EXPECT(__double2ull_rz(hide(1e30)) == ~0ull && __double2ll_rz(hide(-5.9)) == -5);
}

__device__ void conversions(int* tally) {
    EXPECT((int)hide(-2.7f) == -2 && __float2int_rn(hide(2.5f)) == 2);
    EXPECT(__float2int_ru(hide(2.1f)) == 3 && __float2int_rd(hide(-2.1f)) == -3);
    EXPECT(floorf(hide(-0.5f)) == -1 && ceil(hide(0.5)) == 1 && rintf(hide(3.5f)) == 4);
    EXPECT(roundf(hide(2.5f)) == 3 && truncf(hide(-1.9f)) == -1 && lround(hide(-2.5)) == -3);
    EXPECT((float)hide(16777217) == 16777216 && __int2float_ru(hide(16777217)) == 16777218);
    EXPECT((float)hide(~0u) == 4294967296.0f && (double)hide(~0ull) == 18446744073709551616.0);
    EXPECT(bits((float)hide((1ll << 60) + (1ll << 36) + 1)) == 0x5D800001);
    EXPECT(bits((float)hide(0.1)) == 0x3DCCCCCD && bits(__double2float_rz(hide(0.1))) == 0x3DCCCCCC);
    EXPECT(__hiloint2double(hide(0x40000000), hide(0)) == 2 && __double2hiint(hide(1.0)) == 0x3FF00000);
    EXPECT((float)hide<unsigned char>(200) == 200 && (float)hide<signed char>(-5) == -5);
}

__device__ void halves(int* tally) {
    const half third = __float2half(hide(1.0f / 3)), two = __float2half(hide(2.0f));
    EXPECT(__half_as_ushort(third) == 0x3555 && __half_as_ushort(third + two) == 0x40AB);
    EXPECT(__half_as_ushort(__float2half_ru(hide(1.0f / 3))) == 0x3556);
    EXPECT(__half_as_ushort(__float2half(hide(65520.0f))) == 0x7C00);
    EXPECT(__half_as_ushort(__float2half_rz(hide(1e9f))) == 0x7BFF);
    EXPECT(__half_as_ushort(__float2half(hide(6e-8f))) == 1);
    EXPECT(__half2float(__ushort_as_half(hide<unsigned short>(0x8001))) == -5.9604644775390625e-8f);
    EXPECT(third < two && !__hisnan(two) && __half2int_rn(-two) == -2 && __habs(-two) == two);
    EXPECT(__half2float(two / __int2half_rn(hide(8))) == 0.25f && __hmax(third, two) == two);
    EXPECT(__half2float(hsqrt(two * two)) == 2 && __half2float(hexp2(two)) == 4);
    const half2 pair = __floats2half2_rn(hide(1.5f), hide(-2.0f));
    const float2 result = __half22float2(__hfma2(pair, pair, __lowhigh2highlow(pair)));
    EXPECT(result.x == 0.25f && result.y == 5.5f);
    const half2 greater = __hgt2(pair, __float2half2_rn(0));
    EXPECT(__low2float(greater) == 1 && __high2float(greater) == 0 && __hbeq2(pair, pair));
    EXPECT(__hlt2_mask(pair, __float2half2_rn(0)) == 0xFFFF0000 && __high2float(-pair) == 2);
    const nv_bfloat16 coarse = __float2bfloat16(hide(1.0f / 3));
    EXPECT(__bfloat16_as_ushort(coarse) == 0x3EAB && __bfloat16_as_ushort(coarse + coarse) == 0x3F2B);
}

__global__ void floats(int* tally) {
    rounding(tally);
    special_values(tally);
    conversions(tally);
    halves(tally);
}
