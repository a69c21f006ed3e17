#!/usr/bin/env python3
"""Writes the .npy and .npz files of this folder and of ../jobs with NumPy itself."""

from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
COUNTING = np.arange(24).reshape(2, 3, 4)


def write_readable() -> None:
    for code in ("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"):
        np.save(HERE / f"{code}.npy", COUNTING.astype("<" + code).ravel())
    for code in ("f2", "i4", "f8"):
        np.save(HERE / f"{code}_big_endian.npy", COUNTING.astype(">" + code))
        np.save(HERE / f"{code}_fortran.npy", np.asfortranarray(COUNTING.astype("<" + code)))
    np.save(HERE / "f4_big_endian_fortran.npy", np.asfortranarray(COUNTING.astype(">f4")))
    for major in (2, 3):
        with open(HERE / f"f4_version_{major}.npy", "wb") as file:
            np.lib.format.write_array(file, COUNTING.astype("<f4"), version=(major, 0))
    np.save(HERE / "bool.npy", np.array([True, False, True]))
    np.save(HERE / "scalar.npy", np.float64(2.5))
    np.save(HERE / "empty.npy", np.zeros((3, 0), "<f4"))


def write_archives() -> None:
    np.savez(HERE / "archive.npz", COUNTING.astype("<f4"))
    np.savez_compressed(HERE / "compressed.npz", x=np.asfortranarray(COUNTING.astype(">f4")))
    np.savez(HERE / "several.npz", a=COUNTING.astype("<i4"), bé=COUNTING.astype("<f8"), empty=np.zeros(0))


def write_refused() -> None:
    np.save(HERE / "complex.npy", np.zeros(1, "<c8"))
    np.save(HERE / "strings.npy", np.array(["a"]))
    np.save(HERE / "structured.npy", np.zeros(1, [("x", "<f4"), ("y", "<i4")]))
    np.save(HERE / "objects.npy", np.array([None]))
    np.save(HERE / "datetime.npy", np.zeros(1, "<M8[s]"))


def write_job_inputs() -> None:
    np.save(HERE / "../jobs/x.npy", np.array([3, 4, 5, 6], "<f4"))
    i = np.arange(100 * 100)
    np.save(HERE / "../jobs/net_state.npy", (i[:100] ** 3 % 19 / 19).astype("<f4"))
    np.save(HERE / "../jobs/net_weights.npy", ((i**2 + 17 + i**1.5) % 23 / 23 * 6 - 3).astype("<f4"))


if __name__ == "__main__":
    write_readable()
    write_archives()
    write_refused()
    write_job_inputs()
