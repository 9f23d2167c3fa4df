from prometheus_client.parser import text_string_to_metric_families


def samples(text):
    """By name, followed by the values of its labels in the order of their names."""
    return {
        " ".join([each.name.removeprefix("emberwatch_"), *dict(sorted(each.labels.items())).values()]): each.value
        for family in text_string_to_metric_families(text)
        for each in family.samples
    }
