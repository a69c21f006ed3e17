#pragma once

#if defined(__x86_64__)
#include <fpu_control.h>
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

namespace lazycl::math {

/// While it lives, this thread rounds to nearest, keeps subnormals and traps nothing, whatever its owner
/// chose. The compiler may move arithmetic across it, so do the work in a function that isn't inlined, or on
/// volatiles.
class DefaultFpMode {
public:
    DefaultFpMode(const DefaultFpMode&) = delete;
    DefaultFpMode& operator=(const DefaultFpMode&) = delete;

#if defined(__x86_64__)
    // fesetenv takes longer than most math functions do.
    DefaultFpMode() {
        if (differs()) _mm_setcsr(standard);
        _FPU_GETCW(saved_x87_);
        if (saved_x87_ != _FPU_DEFAULT) set_x87(_FPU_DEFAULT);
    }
    ~DefaultFpMode() {
        if (differs()) _mm_setcsr(saved_);
        if (saved_x87_ != _FPU_DEFAULT) set_x87(saved_x87_);
    }

private:
    /// The C library takes the rounding mode from the x87 unit. A flag that was raised while its trap was off
    /// would fire as soon as that is on again.
    static void set_x87(fpu_control_t word) {
        asm volatile("fnclex");
        _FPU_SETCW(word);
    }

    static constexpr unsigned standard = 0x1f80;
    static constexpr unsigned status_flags = 0x3f;
    [[nodiscard]] bool differs() const { return (saved_ & ~status_flags) != standard; }
    unsigned saved_ = _mm_getcsr();
    fpu_control_t saved_x87_ = 0;
#else
    DefaultFpMode() {
        std::fegetenv(&saved_);
        std::fesetenv(FE_DFL_ENV);
    }
    ~DefaultFpMode() { std::fesetenv(&saved_); }

private:
    std::fenv_t saved_{};
#endif
};

} // namespace lazycl::math
