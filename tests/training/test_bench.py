import json

import pytest
from django.core.management import CommandError, call_command

from inference.evaluation.bench import NOT_MEASURED, Span, Timing, with_energy
from inference.evaluation.power import MeterError, MeterLog, Rapl

START = 1_800_000_000  # 2027-01-15 08:00 UTC


def timing(start, fps, idle_joules=None, busy_joules=None):
    figures = dict.fromkeys(("frames", "latency_median_ms", "latency_p95_ms", "cpu_s_per_frame", "memory_mb"), 1)
    idle, busy = Span(start, start + 2, idle_joules), Span(start + 2, start + 6, busy_joules)
    return Timing(model="m", runtime="r", precision="int8", fps=fps, idle=idle, busy=busy, **figures)


def energy(rows):
    return [(row["power_w"], row["energy_j_per_frame"], row["normalised_edp"]) for row in rows]


def test_a_package_is_timed_on_each_runtime_and_precision_and_a_meter_is_matched_afterwards(tmp_path, capsys):
    call_command("bench_models", "thermal-classifier", "--float32", "--seconds", "0.2", "--json")
    (saved := tmp_path / "timings.json").write_text(capsys.readouterr().out)
    rows = json.loads(saved.read_text())
    assert [(row["precision"], row["runtime"]) for row in rows] == [
        (precision, runtime) for precision in ("int8", "float32") for runtime in ("openvino", "onnxruntime")
    ]
    for row in rows:
        assert row["frames"] / row["fps"] >= 0.2
        assert min(row["cpu_s_per_frame"], row["memory_mb"], row["latency_median_ms"]) > 0
        assert (row["power_w"] == NOT_MEASURED) == (Rapl().joules() is None)

    spans = [(row[name], watts) for row in rows for name, watts in (("idle", 3), ("busy", 7))]
    samples = [f"{start + share * (end - start)},{watts}" for (start, end, _), watts in spans for share in (0.1, 0.9)]
    (meter := tmp_path / "meter.csv").write_text("\n".join(["time,watts", *samples]))
    call_command("bench_models", "--timings", saved, "--meter", meter, "--json")
    assert [row["power_w"] for row in json.loads(capsys.readouterr().out)] == [4] * 4

    meter.write_text("time,watts\n0,3\n1,3")
    with pytest.raises(CommandError, match="does not cover"):
        call_command("bench_models", "--timings", saved, "--meter", meter)
    assert "thermal-classifier" in capsys.readouterr().out


def test_energy_is_above_idle_and_its_delay_product_is_relative_to_the_first_row():
    assert energy(with_energy([timing(0, 10, 6, 28), timing(6, 5, 6, 20)], None)) == [(4, 0.4, 1), (2, 0.4, 2)]
    assert energy(with_energy([timing(0, 10)], None)) == [(NOT_MEASURED,) * 3]


def test_rapl_counts_whole_packages_across_a_wrap(tmp_path):
    def write(microjoules):
        for zone, name in (("intel-rapl:0", "package-0"), ("intel-rapl:0:0", "core"), ("intel-rapl:1", "psys")):
            (tmp_path / zone).mkdir(exist_ok=True)
            for file, text in (("name", name), ("energy_uj", microjoules), ("max_energy_range_uj", 10_000_000)):
                (tmp_path / zone / file).write_text(f"{text}\n")

    assert Rapl(tmp_path).joules() is None
    write(9_000_000)
    counter = Rapl(tmp_path)
    write(2_000_000)
    assert counter.joules() == 3


@pytest.mark.parametrize(
    "text",
    [
        f"time,watts\n{START},4\n{START + 1},6\n",
        f"time;watts\n{START};4\n{START + 1};6\n",
        f"\ufeffTime (s),Power (mW)\r\n\r\n{START + 1},6000\r\n{START},4000\r\n",
        "Timestamp,Voltage [V],current_mA\n2027-01-15T08:00:00Z,5,800\n2027-01-15 09:00:01+01:00,5,1200",
    ],
)
def test_a_meter_log_is_read_in_its_own_units(text, tmp_path):
    (path := tmp_path / "meter.csv").write_text(text)
    assert MeterLog.read(path).mean_watts(START, START + 1) == pytest.approx(5)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "not a power log"),
        ("time,power\n1,2", "not a power log"),
        ("time;watts\n1;2,5", "decimal point"),
        ("time,watts\n1,2\n\n2,nan", "line 4"),
        ("time,watts\n1,2,5", "line 2"),
        ("time,watts\n15/01/2027 08:00,2", "ISO 8601"),
    ],
)
def test_a_meter_log_that_cannot_be_read_says_why(text, reason, tmp_path):
    (path := tmp_path / "meter.csv").write_text(text)
    with pytest.raises(MeterError, match=reason):
        MeterLog.read(path)
