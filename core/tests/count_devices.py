#!/usr/bin/env python3
"""Prints how many devices the OpenCL loader lists, and at least 1, so that each can have a suite."""

from ctypes import CDLL, byref, c_uint, c_uint64, c_void_p

CL_DEVICE_TYPE_ALL = c_uint64(0xFFFFFFFF)


def main() -> None:
    loader = CDLL("libOpenCL.so.1")
    count = c_uint()
    loader.clGetPlatformIDs(0, None, byref(count))
    platforms = (c_void_p * count.value)()
    loader.clGetPlatformIDs(len(platforms), platforms, None)
    total = 0
    for platform in platforms:
        if loader.clGetDeviceIDs(c_void_p(platform), CL_DEVICE_TYPE_ALL, 0, None, byref(count)) == 0:
            total += count.value
    print(max(total, 1))


if __name__ == "__main__":
    main()
