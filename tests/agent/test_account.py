from agent.account import print_account


def test_a_card_with_no_alert_still_tells_of_what_was_doubtful(capsys):
    rows = [
        {"path": "haze.jpg", "outcome": "analysed", "verdict": "review", "reason": None},
        {"path": "night.mp4", "outcome": "no position", "verdict": "clear", "reason": "No position was recorded."},
    ]
    print_account({"alerts": 0, "unsure": 1, "unseen": 1, "finished": True, "flights": []}, rows)
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == "unsure      haze.jpg"
    assert lines[-1] == "Alerts: 0, unsure: 1, could not see well: 1"
