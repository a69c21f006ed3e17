// Printed by tests/generate_constants.cpp. Errors are relative.
// clang-format off

#define LZM_LN2_HI (0x1.62e42fefa39efp-1)
#define LZM_LN2_LO (0x1.abc9e3b39803fp-56)
#define LZM_LOG2_E_HI (0x1.71547652b82fep+0)
#define LZM_LOG2_E_LO (0x1.777d0ffda0d24p-56)
#define LZM_LN10_HI (0x1.26bb1bbb55516p+1)
#define LZM_LN10_LO (-0x1.f48ad494ea3e9p-53)
#define LZM_LOG10_E_HI (0x1.bcb7b1526e50ep-2)
#define LZM_LOG10_E_LO (0x1.95355baaafad3p-57)
#define LZM_PI_HI (0x1.921fb54442d18p+1)
#define LZM_PI_LO (0x1.1a62633145c07p-53)
#define LZM_PI_TAIL (-0x1.f1976b7ed8fbcp-109)
#define LZM_INVERSE_PI_HI (0x1.45f306dc9c883p-2)
#define LZM_INVERSE_PI_LO (-0x1.6b01ec5417056p-56)
#define LZM_LOG_ROOT_2PI_HI (0x1.d67f1c864beb5p-1)
#define LZM_LOG_ROOT_2PI_LO (-0x1.65b5a1b7ff5dfp-55)
#define LZM_LN2_1 (0x1.62e43p-1f)
#define LZM_LN2_2 (-0x1.05c61p-29f)
#define LZM_LOG2_E_1 (0x1.715476p+0f)
#define LZM_LOG2_E_2 (0x1.4ae0cp-26f)
#define LZM_LN10_1 (0x1.26bb1cp+1f)
#define LZM_LN10_2 (-0x1.12aabap-25f)
#define LZM_LOG10_E_1 (0x1.bcb7b2p-2f)
#define LZM_LOG10_E_2 (-0x1.5b235ep-27f)
#define LZM_PI_1 (0x1.921fb6p+1f)
#define LZM_PI_2 (-0x1.777a5cp-24f)
#define LZM_PI_3 (-0x1.ee59dap-49f)
#define LZM_INVERSE_PI_1 (0x1.45f306p-2f)

constant uint lzm_ln2_limbs[9] = {
    0x00000000, 0xb17217f7, 0xd1cf79ab, 0xc9e3b398, 0x03f2f6af, 0x40f34326, 0x7298b62d, 0x8a0d175b,
    0x8baafa2b,
};

constant uint lzm_half_pi_limbs[9] = {
    0x00000001, 0x921fb544, 0x42d18469, 0x898cc517, 0x01b839a2, 0x52049c11, 0x14cf98e8, 0x04177d4c,
    0x76273644,
};

constant uint lzm_two_over_pi_limbs[42] = {
    0x00000000, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab,
    0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e, 0xe88235f5,
    0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b, 0x1ff897ff,
    0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7,
    0xebe5f17b, 0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046, 0xfc7b6bab, 0xf0cfbc20,
    0x9af4361d, 0xa9e39161,
};

// expm1(x) / x, on [-0.3467, 0.3467].
// Within 2^-52.4, roundings included.
LZM_HOT double lzm_expm1_ratio(double x) {
    double p = 0x1.af4e092e1705bp-26;
    p = fma(p, x, 0x1.28a2e423b0e62p-22);
    p = fma(p, x, 0x1.71de02225a2f3p-19);
    p = fma(p, x, 0x1.a019a6485972bp-16);
    p = fma(p, x, 0x1.a01a01abeccc3p-13);
    p = fma(p, x, 0x1.6c16c17f4e67cp-10);
    p = fma(p, x, 0x1.11111111100d3p-7);
    p = fma(p, x, 0x1.5555555552088p-5);
    p = fma(p, x, 0x1.5555555555557p-3);
    p = fma(p, x, 0x1.0000000000005p-1);
    p = fma(p, x, 0x1p+0);
    return p;
}

// expm1(x) / x, on [-0.3467, 0.3467].
// Within 2^-77.7, roundings included.
lzm_dd lzm_expm1_ratio_dd(lzm_dd x) {
    double p = 0x1.af36059727239p-41;
    p = fma(p, x.hi, 0x1.945982c285d09p-37);
    p = fma(p, x.hi, 0x1.61244043d6c75p-33);
    p = fma(p, x.hi, 0x1.1eed6bf857117p-29);
    p = fma(p, x.hi, 0x1.ae645685622e7p-26);
    p = fma(p, x.hi, 0x1.27e4fb7df8ee4p-22);
    p = fma(p, x.hi, 0x1.71de3a556bdadp-19);
    p = fma(p, x.hi, 0x1.a01a01a018bdap-16);
    lzm_dd q = lzm_exact(p);
    q = lzm_step(q, x, 0x1.a01a01a01a01bp-13, -0x1.036161fc98772p-70);
    q = lzm_step(q, x, 0x1.6c16c16c16c19p-10, -0x1.996aabef116f1p-65);
    q = lzm_step(q, x, 0x1.1111111111111p-7, 0x1.1061a5143237p-63);
    q = lzm_step(q, x, 0x1.5555555555555p-5, 0x1.549aeb4035ab6p-59);
    q = lzm_step(q, x, 0x1.5555555555555p-3, 0x1.55555797b19c1p-57);
    q = lzm_step(q, x, 0x1p-1, 0x1.334d37c051f62p-76);
    q = lzm_step(q, x, 0x1p+0, -0x1.334d37c051f62p-276);
    return q;
}

// r coth(r / 2), x = r^2, on [0, 0.1203].
// Within 2^-52.9, roundings included.
LZM_HOT double lzm_coth_ratio(double x) {
    double p = 0x1.6366fb5962343p-25;
    p = fma(p, x, -0x1.bbd3f3ee7a1afp-20);
    p = fma(p, x, 0x1.1566aadf62bd9p-14);
    p = fma(p, x, -0x1.6c16c16be4194p-9);
    p = fma(p, x, 0x1.5555555555534p-3);
    p = fma(p, x, 0x1p+1);
    return p;
}

// atanh(s) / s, x = s^2, on [0, 0.02945].
// Within 2^-52.9, roundings included.
LZM_HOT double lzm_atanh_ratio(double x) {
    double p = 0x1.2f511a9933f48p-4;
    p = fma(p, x, 0x1.399967faa88d3p-4);
    p = fma(p, x, 0x1.74669c92c89fbp-4);
    p = fma(p, x, 0x1.c71c4ff0f204ep-4);
    p = fma(p, x, 0x1.249249452660dp-3);
    p = fma(p, x, 0x1.999999997ad5dp-3);
    p = fma(p, x, 0x1.55555555555aep-2);
    p = fma(p, x, 0x1p+0);
    return p;
}

// atanh(s) / s, x = s^2, on [0, 0.02945].
// Within 2^-80.3, roundings included.
lzm_dd lzm_atanh_ratio_dd(lzm_dd x) {
    double p = 0x1.c500169c06aa6p-5;
    p = fma(p, x.hi, 0x1.aaa2374def11fp-5);
    p = fma(p, x.hi, 0x1.e2104acb1a195p-5);
    p = fma(p, x.hi, 0x1.11107e19f0a47p-4);
    p = fma(p, x.hi, 0x1.3b13b38f42b5ep-4);
    p = fma(p, x.hi, 0x1.745d173fc2f69p-4);
    lzm_dd q = lzm_exact(p);
    q = lzm_step(q, x, 0x1.c71c71c72640cp-4, -0x1.59d14d1aecdb3p-58);
    q = lzm_step(q, x, 0x1.2492492492448p-3, 0x1.ba64d7fe3c54bp-58);
    q = lzm_step(q, x, 0x1.999999999999ap-3, -0x1.0a4306ac4ada5p-57);
    q = lzm_step(q, x, 0x1.5555555555555p-2, 0x1.5547d1474f0afp-56);
    q = lzm_step(q, x, 0x1p+0, 0x1.af38fddff3211p-82);
    return q;
}

// sin(r) / r, x = r^2, on [0, 2.468].
// Within 2^-52.1, roundings included.
LZM_HOT double lzm_sin_ratio(double x) {
    double p = 0x1.883799b04c9c2p-49;
    p = fma(p, x, -0x1.ae4397a354128p-41);
    p = fma(p, x, 0x1.6123ccbe26a7fp-33);
    p = fma(p, x, -0x1.ae6454d00bba9p-26);
    p = fma(p, x, 0x1.71de3a528c364p-19);
    p = fma(p, x, -0x1.a01a01a0147d3p-13);
    p = fma(p, x, 0x1.11111111110bcp-7);
    p = fma(p, x, -0x1.5555555555555p-3);
    p = fma(p, x, 0x1p+0);
    return p;
}

// sin(r) / r, x = r^2, on [0, 2.468].
// Within 2^-76.2, roundings included.
lzm_dd lzm_sin_ratio_dd(lzm_dd x) {
    double p = 0x1.67ee3ecbc76cep-66;
    p = fma(p, x.hi, -0x1.2f2d21279521dp-57);
    p = fma(p, x.hi, 0x1.952c188f72c17p-49);
    p = fma(p, x.hi, -0x1.ae7f3db13749ap-41);
    p = fma(p, x.hi, 0x1.6124613986b38p-33);
    lzm_dd q = lzm_exact(p);
    q = lzm_step(q, x, -0x1.ae64567f529bep-26, -0x1.33d33bdceaefbp-80);
    q = lzm_step(q, x, 0x1.71de3a556c717p-19, -0x1.1faa49e68b9c3p-74);
    q = lzm_step(q, x, -0x1.a01a01a01a01ap-13, 0x1.0e44b753656afp-68);
    q = lzm_step(q, x, 0x1.1111111111111p-7, 0x1.0faa9ab753f2cp-63);
    q = lzm_step(q, x, -0x1.5555555555555p-3, -0x1.5554fcdf59285p-57);
    q = lzm_step(q, x, 0x1p+0, -0x1.cde536078d6adp-82);
    return q;
}

// atan(t) / t, x = t^2, on [0, 0.1717].
// Within 2^-35.4, roundings included.
LZM_HOT double lzm_atan_ratio(double x) {
    double p = 0x1.817e4d5bb0712p-5;
    p = fma(p, x, -0x1.5a5592b151eep-4);
    p = fma(p, x, 0x1.c4368118f17b9p-4);
    p = fma(p, x, -0x1.247c996310f82p-3);
    p = fma(p, x, 0x1.9998fd30b4ad9p-3);
    p = fma(p, x, -0x1.555554802a9dfp-2);
    p = fma(p, x, 0x1.ffffffffd044bp-1);
    return p;
}

// atan(t) / t, x = t^2, on [0, 0.1717].
// Within 2^-58.3, roundings included.
lzm_dd lzm_atan_ratio_dd(lzm_dd x) {
    double p = -0x1.238a9f3b870cep-6;
    p = fma(p, x.hi, 0x1.36eddf18fb181p-5);
    p = fma(p, x.hi, -0x1.9c7190f8be536p-5);
    p = fma(p, x.hi, 0x1.def82149ba81ep-5);
    p = fma(p, x.hi, -0x1.10e9fddffecd4p-4);
    p = fma(p, x.hi, 0x1.3b10ee3e95afbp-4);
    p = fma(p, x.hi, -0x1.745cf627156fp-4);
    p = fma(p, x.hi, 0x1.c71c70ca2075ap-4);
    p = fma(p, x.hi, -0x1.2492492256419p-3);
    p = fma(p, x.hi, 0x1.99999999945d9p-3);
    lzm_dd q = lzm_exact(p);
    q = lzm_step(q, x, -0x1.555555555552fp-2, 0x1.68fddfd39c882p-57);
    q = lzm_step(q, x, 0x1p+0, -0x1.77f2cbb40593cp-60);
    return q;
}

// erf(a) / a, x = a^2, on [0, 1].
// Within 2^-34.6, roundings included.
LZM_HOT double lzm_erf_ratio(double x) {
    double p = -0x1.445f47d33d87bp-17;
    p = fma(p, x, 0x1.d887505de3ba6p-14);
    p = fma(p, x, -0x1.bccf664d7f763p-11);
    p = fma(p, x, 0x1.562a60ddba6e6p-8);
    p = fma(p, x, -0x1.b829c897922e5p-6);
    p = fma(p, x, 0x1.ce2f08fec14fdp-4);
    p = fma(p, x, -0x1.81274665754c3p-2);
    p = fma(p, x, 0x1.20dd7504045d6p+0);
    return p;
}

// erf(a) / a, x = a^2, on [0, 1].
// Within 2^-61.3, roundings included.
lzm_dd lzm_erf_ratio_dd(lzm_dd x) {
    double p = 0x1.05ffd737fb32ep-34;
    p = fma(p, x.hi, -0x1.389d4f2641625p-30);
    p = fma(p, x.hi, 0x1.f7b4bf3b13964p-27);
    p = fma(p, x.hi, -0x1.5f1ecb6f0764cp-23);
    p = fma(p, x.hi, 0x1.b9df224ca4b97p-20);
    p = fma(p, x.hi, -0x1.f4d1e3183f7aep-17);
    p = fma(p, x.hi, 0x1.f9a321d5b8e1ep-14);
    p = fma(p, x.hi, -0x1.c02db3dac435fp-11);
    lzm_dd q = lzm_exact(p);
    q = lzm_step(q, x, 0x1.565bcd0dbaa38p-8, -0x1.41600694d47ccp-67);
    q = lzm_step(q, x, -0x1.b82ce31284ep-6, -0x1.1475bbe4c614fp-60);
    q = lzm_step(q, x, 0x1.ce2f21a042b3p-4, -0x1.4bee5a1f84395p-58);
    q = lzm_step(q, x, -0x1.812746b0379e6p-2, 0x1.20a86a0366547p-59);
    q = lzm_step(q, x, 0x1.20dd750429b6dp+0, 0x1.187bfcbbd6b7p-56);
    return q;
}

// a exp(a^2) erfc(a), x = (a - 4) / (a + 4), on [-0.6, 0.75].
// Within 2^-34.6, roundings included.
LZM_HOT double lzm_erfc_ratio(double x) {
    double p = 0x1.1936b5eb69a8bp-14;
    p = fma(p, x, -0x1.378eb716a14dcp-13);
    p = fma(p, x, -0x1.70632807d7fb2p-12);
    p = fma(p, x, 0x1.7e94668c86367p-9);
    p = fma(p, x, -0x1.4c1df0d7ce801p-7);
    p = fma(p, x, 0x1.99af498e41355p-6);
    p = fma(p, x, -0x1.8fe15744a1424p-5);
    p = fma(p, x, 0x1.4135b8c62fa87p-4);
    p = fma(p, x, -0x1.ae15c458eef82p-4);
    p = fma(p, x, 0x1.dbdcde4ad7794p-4);
    p = fma(p, x, -0x1.a070bb7cd1284p-4);
    p = fma(p, x, 0x1.e9412fa868dfbp-5);
    p = fma(p, x, 0x1.18932bf065fcdp-1);
    return p;
}

// a exp(a^2) erfc(a), x = (a - 4) / (a + 4), on [-0.6, 0.75].
// Within 2^-58.7, roundings included.
lzm_dd lzm_erfc_ratio_dd(lzm_dd x) {
    double p = -0x1.b3a6667f9124ep-29;
    p = fma(p, x.hi, -0x1.215c119a7592p-27);
    p = fma(p, x.hi, 0x1.d7dc7f65ce97cp-25);
    p = fma(p, x.hi, 0x1.d9e7ace9af804p-26);
    p = fma(p, x.hi, -0x1.e86572ab65316p-22);
    p = fma(p, x.hi, 0x1.33231555da479p-22);
    p = fma(p, x.hi, 0x1.9a3d8c5cfa0cap-19);
    p = fma(p, x.hi, -0x1.db410666a51c2p-18);
    p = fma(p, x.hi, -0x1.7964dabc16722p-17);
    p = fma(p, x.hi, 0x1.6b2d9e35f76b9p-14);
    p = fma(p, x.hi, -0x1.23c18766bde62p-13);
    p = fma(p, x.hi, -0x1.81e1c79a0fddfp-12);
    p = fma(p, x.hi, 0x1.7e25922e87046p-9);
    p = fma(p, x.hi, -0x1.4be833664a524p-7);
    p = fma(p, x.hi, 0x1.99b1a2fb39859p-6);
    lzm_dd q = lzm_exact(p);
    q = lzm_step(q, x, -0x1.8fe3de808b014p-5, 0x1.69a4315d7f036p-59);
    q = lzm_step(q, x, 0x1.4135abc9655a3p-4, 0x1.202613d68ce88p-60);
    q = lzm_step(q, x, -0x1.ae15a7fd20c9cp-4, -0x1.e1aa953a38b44p-61);
    q = lzm_step(q, x, 0x1.dbdcdede70ebcp-4, -0x1.eeac2504081ap-58);
    q = lzm_any_step(q, x, -0x1.a070bc6920aep-4, -0x1.408976440c615p-58);
    q = lzm_any_step(q, x, 0x1.e9412fa33c74cp-5, -0x1.401a0f14525c1p-59);
    q = lzm_step(q, x, 0x1.18932bf08e154p-1, 0x1.0812050e92a8cp-55);
    return q;
}

// a (lgamma(a) - (a - 1/2) log(a) + a - log(2 pi) / 2), x = 1 / a^2, on [0, 0.0157].
// Within 2^-61.7, roundings included.
lzm_dd lzm_stirling_ratio_dd(lzm_dd x) {
    double p = -0x1.552ccb6a2508ep-6;
    p = fma(p, x.hi, 0x1.96bfbd31fc8e4p-8);
    p = fma(p, x.hi, -0x1.f5fcfe86b9da1p-10);
    p = fma(p, x.hi, 0x1.b94f626082895p-11);
    p = fma(p, x.hi, -0x1.38137eb2553a4p-11);
    p = fma(p, x.hi, 0x1.a01a019ed8576p-11);
    p = fma(p, x.hi, -0x1.6c16c16c16b22p-9);
    lzm_dd q = lzm_exact(p);
    q = lzm_step(q, x, 0x1.5555555555555p-4, 0x1.545f30bc7f93fp-58);
    return q;
}

// 2^x + 2^-24 + 2^-37, on [0, 1].
// Within 2^-39.7, roundings included.
LZM_HOT double lzm_exp2_raised(double x) {
    double p = 0x1.f733994251afap-20;
    p = fma(p, x, 0x1.dae9136bc3e6dp-17);
    p = fma(p, x, 0x1.456ef35ed7a3dp-13);
    p = fma(p, x, 0x1.5d5a07f99825bp-10);
    p = fma(p, x, 0x1.3b2cb95521505p-7);
    p = fma(p, x, 0x1.c6b074458219dp-5);
    p = fma(p, x, 0x1.ebfbe095b1b52p-3);
    p = fma(p, x, 0x1.62e42fee28c57p-1);
    p = fma(p, x, 0x1.00000100092b7p+0);
    return p;
}

// expm1(x) / x, on [-0.3467, 0.3467].
// Within 2^-37.4, roundings included.
LZM_HOT double lzm_expm1_ratio_short(double x) {
    double p = 0x1.a136e5a92400ep-16;
    p = fma(p, x, 0x1.a17e35818933cp-13);
    p = fma(p, x, 0x1.6c166bc75e823p-10);
    p = fma(p, x, 0x1.1110a5fa2e975p-7);
    p = fma(p, x, 0x1.55555565ce931p-5);
    p = fma(p, x, 0x1.5555557e88376p-3);
    p = fma(p, x, 0x1.fffffffffe051p-2);
    p = fma(p, x, 0x1.fffffffff6187p-1);
    return p;
}

// r coth(r / 2), x = r^2, on [0, 0.1203].
// Within 2^-39.4, roundings included.
LZM_HOT double lzm_coth_ratio_short(double x) {
    double p = 0x1.13bd4ba67e839p-14;
    p = fma(p, x, -0x1.6c15c1e390355p-9);
    p = fma(p, x, 0x1.5555553cc0df7p-3);
    p = fma(p, x, 0x1.00000000017a7p+1);
    return p;
}

// log1p(x) / x, on [-0.293, 0.4143].
// Within 2^-38.2, roundings included.
LZM_HOT double lzm_log1p_ratio_short(double x) {
    double p = -0x1.829bb401deb31p-5;
    p = fma(p, x, 0x1.7469b4421e98ap-4);
    p = fma(p, x, -0x1.7eb6925329629p-4);
    p = fma(p, x, 0x1.72db563fcc30ep-4);
    p = fma(p, x, -0x1.94a268e847b23p-4);
    p = fma(p, x, 0x1.c6c76d3e72c8ep-4);
    p = fma(p, x, -0x1.0022e7cf6bb25p-3);
    p = fma(p, x, 0x1.2495b47bb3d56p-3);
    p = fma(p, x, -0x1.5554679750fecp-3);
    p = fma(p, x, 0x1.999982b09a7a4p-3);
    p = fma(p, x, -0x1.0000016161307p-2);
    p = fma(p, x, 0x1.5555556e852f1p-2);
    p = fma(p, x, -0x1.fffffffec9565p-2);
    p = fma(p, x, 0x1.fffffffffbc79p-1);
    return p;
}

// log1p(x) / x, on [-0.293, 0.4143].
// Within 2^-46.1, roundings included.
LZM_HOT double lzm_log1p_ratio_long(double x) {
    double p = 0x1.22f517673adf7p-5;
    p = fma(p, x, -0x1.309f16560f6cdp-4);
    p = fma(p, x, 0x1.3fe14c993abbep-4);
    p = fma(p, x, -0x1.25e3c42a174bdp-4);
    p = fma(p, x, 0x1.343d2ed63b73cp-4);
    p = fma(p, x, -0x1.5453871aee656p-4);
    p = fma(p, x, 0x1.74d8ddc5c45dbp-4);
    p = fma(p, x, -0x1.99b2c9b364379p-4);
    p = fma(p, x, 0x1.c717c5a233083p-4);
    p = fma(p, x, -0x1.fffee66a3f10ep-4);
    p = fma(p, x, 0x1.2492551ee492dp-3);
    p = fma(p, x, -0x1.5555584cbc18fp-3);
    p = fma(p, x, 0x1.9999997baa11bp-3);
    p = fma(p, x, -0x1.fffffff922b71p-3);
    p = fma(p, x, 0x1.5555555563f5bp-2);
    p = fma(p, x, -0x1.000000000121bp-1);
    p = fma(p, x, 0x1.fffffffffffecp-1);
    return p;
}

// sin(r) / r, x = r^2, on [0, 2.468].
// Within 2^-43.5, roundings included.
LZM_HOT double lzm_sin_ratio_short(double x) {
    double p = 0x1.52e4960f30f81p-33;
    p = fma(p, x, -0x1.ae043cd5fb4b3p-26);
    p = fma(p, x, 0x1.71dcf7e3fbff6p-19);
    p = fma(p, x, -0x1.a019fd47dbed5p-13);
    p = fma(p, x, 0x1.11111109eccbep-7);
    p = fma(p, x, -0x1.5555555543b75p-3);
    p = fma(p, x, 0x1.ffffffffffe3ap-1);
    return p;
}

// sin(r) / r, x = r^2, on [0, 0.617].
// Within 2^-37.6, roundings included.
LZM_HOT double lzm_sin_ratio_octant(double x) {
    double p = 0x1.6cb6f7fb271a2p-19;
    p = fma(p, x, -0x1.a00ee6861ac47p-13);
    p = fma(p, x, 0x1.111107496164dp-7);
    p = fma(p, x, -0x1.555555494512p-3);
    p = fma(p, x, 0x1.fffffffff6793p-1);
    return p;
}

// sin(r) / r, x = r^2, on [0, 0.617].
// Within 2^-79.4, roundings included.
lzm_dd lzm_sin_ratio_octant_dd(lzm_dd x) {
    double p = 0x1.91e5a01653b22p-49;
    p = fma(p, x.hi, -0x1.ae7b753fdb7e7p-41);
    p = fma(p, x.hi, 0x1.61245ede42a73p-33);
    p = fma(p, x.hi, -0x1.ae64567d9d0dap-26);
    lzm_dd q = lzm_exact(p);
    q = lzm_step(q, x, 0x1.71de3a556bb7ap-19, 0x1.6b61eccb04328p-74);
    q = lzm_step(q, x, -0x1.a01a01a01a014p-13, -0x1.860039a7458b2p-67);
    q = lzm_step(q, x, 0x1.1111111111111p-7, 0x1.f6dcfe396b167p-64);
    q = lzm_step(q, x, -0x1.5555555555555p-3, -0x1.555354c324f9ep-57);
    q = lzm_step(q, x, 0x1p+0, -0x1.f3c2315352e98p-81);
    return q;
}

// cos(r), x = r^2, on [0, 0.617].
// Within 2^-43.5, roundings included.
LZM_HOT double lzm_cos_octant(double x) {
    double p = -0x1.23c5802d12bc8p-22;
    p = fma(p, x, 0x1.a00e951c119bdp-16);
    p = fma(p, x, -0x1.6c16b2d12fa87p-10);
    p = fma(p, x, 0x1.5555554472131p-5);
    p = fma(p, x, -0x1.ffffffffe36d6p-2);
    p = fma(p, x, 0x1.ffffffffffe0bp-1);
    return p;
}

// cos(r), x = r^2, on [0, 0.617].
// Within 2^-77.5, roundings included.
lzm_dd lzm_cos_octant_dd(lzm_dd x) {
    double p = -0x1.653de074a3568p-53;
    p = fma(p, x.hi, 0x1.ae7b6e0d39061p-45);
    p = fma(p, x.hi, -0x1.939747c7b8928p-37);
    p = fma(p, x.hi, 0x1.1eed8efe56f36p-29);
    p = fma(p, x.hi, -0x1.27e4fb77894d3p-22);
    lzm_dd q = lzm_exact(p);
    q = lzm_step(q, x, 0x1.a01a01a01a013p-16, 0x1.53e16f4b5322fp-73);
    q = lzm_step(q, x, -0x1.6c16c16c16c17p-10, 0x1.04e3579597274p-64);
    q = lzm_step(q, x, 0x1.5555555555555p-5, 0x1.5551413e81eefp-59);
    q = lzm_step(q, x, -0x1p-1, 0x1.38548dd72d8f4p-79);
    q = lzm_step(q, x, 0x1p+0, -0x1.ed5421cd8db6bp-88);
    return q;
}

// expm1(x) / x, on [-0.3467, 0.3467].
// Within 2^-36.0, roundings included.
LZM_HOT lzm_ff lzm_expm1_ratio_ff(float x) {
    float p = 0x1.a075ap-16f;
    p = fma(p, x, 0x1.a16f9p-13f);
    p = fma(p, x, 0x1.6c16f8p-10f);
    p = fma(p, x, 0x1.1110b2p-7f);
    lzm_ff q = lzm_ff_fma(p, x, 0x1.555556p-5f);
    q.lo += -0x1.94d57p-30f;
    q = lzm_ff_step(q, x, 0x1.555556p-3f);
    q.lo += -0x1.1927bcp-28f;
    q = lzm_ff_step(q, x, 0x1p-1f);
    q = lzm_ff_step(q, x, 0x1p+0f);
    return q;
}

// 2 / (2 + x), on [-0.2501, 0.5001].
// Within 2^-19.7, roundings included.
LZM_HOT float lzm_mean_inverse(float x) {
    float p = -0x1.7217dep-6f;
    p = fma(p, x, 0x1.0003f4p-4f);
    p = fma(p, x, -0x1.0199e2p-3f);
    p = fma(p, x, 0x1.000f36p-2f);
    p = fma(p, x, -0x1.fffc18p-2f);
    p = fma(p, x, 0x1.ffffeep-1f);
    return p;
}

// atanh(t / 2) / (t / 2), x = t^2, on [0, 0.1601].
// Within 2^-34.2, roundings included, if x.lo is under 2^-18 of x.
LZM_HOT lzm_ff lzm_atanh_ratio_ff(lzm_ff x) {
    float p = 0x1.9baa4p-14f;
    p = fma(p, x.hi, 0x1.c55f36p-12f);
    p = fma(p, x.hi, 0x1.2496bp-9f);
    p = fma(p, x.hi, 0x1.99999p-7f);
    lzm_ff q = lzm_ff_fma(p, x.hi, 0x1.555556p-4f);
    q.lo = fma(p, x.lo, q.lo);
    q.lo += -0x1.4ea896p-29f;
    q = lzm_ff_pair_step(q, x, 0x1p+0f);
    return q;
}

// sin(r) / r, x = r^2, on [0, 2.5].
// Within 2^-35.4, roundings included.
LZM_HOT lzm_ff lzm_sin_ratio_ff(float x) {
    float p = 0x1.86c23ap-33f;
    p = fma(p, x, -0x1.b12c1cp-26f);
    p = fma(p, x, 0x1.71ef8p-19f);
    p = fma(p, x, -0x1.7d14cp-18f);
    lzm_ff q = lzm_ff_step(lzm_ff_pair(-0x1.9431bcp-13f, p), x, 0x1.111112p-7f);
    q = lzm_ff_step(q, x, -0x1.555556p-3f);
    q.lo += 0x1.4f0d78p-28f;
    q = lzm_ff_step(q, x, 0x1p+0f);
    return q;
}

// Its derivative, on [0, 2.5].
// Within 2^-14.8, roundings included.
LZM_HOT float lzm_sin_ratio_slope(float x) {
    float p = -0x1.22aa2ap-11f;
    p = fma(p, x, 0x1.106c8ep-6f);
    p = fma(p, x, -0x1.555248p-3f);
    return p;
}

// sin(r) / r, x = r^2, on [0, 0.63].
// Within 2^-36.8, roundings included, if x.lo is under 2^-22 of x.
LZM_HOT lzm_ff lzm_sin_ratio_octant_ff(lzm_ff x) {
    float p = 0x1.6cbb5ap-19f;
    p = fma(p, x.hi, -0x1.a00f24p-13f);
    lzm_ff q = lzm_ff_fma(p, x.hi, 0x1.111108p-7f);
    q.lo = fma(p, x.lo, q.lo);
    q = lzm_ff_pair_step(q, x, -0x1.555556p-3f);
    q.lo += 0x1.6822c2p-28f;
    q = lzm_ff_pair_step(q, x, 0x1p+0f);
    return q;
}

// cos(r), x = r^2, on [0, 0.63].
// Within 2^-35.3, roundings included, if x.lo is under 2^-22 of x.
LZM_HOT lzm_ff lzm_cos_octant_ff(lzm_ff x) {
    float p = -0x1.2414f6p-22f;
    p = fma(p, x.hi, 0x1.a010b8p-16f);
    p = fma(p, x.hi, -0x1.6c16b8p-10f);
    lzm_ff q = lzm_ff_fma(p, x.hi, 0x1.555556p-5f);
    q.lo = fma(p, x.lo, q.lo);
    q.lo += -0x1.626d12p-30f;
    q = lzm_ff_pair_step(q, x, -0x1p-1f);
    q = lzm_ff_pair_step(q, x, 0x1p+0f);
    return q;
}
