from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("incidents", "0001_initial")]

    operations = [
        migrations.RenameField("incident", "acknowledged_at", "claimed_at"),
        migrations.RenameField("incident", "acknowledged_by", "claimed_by"),
        migrations.RemoveField("incident", "acknowledged_place"),
        # An acknowledgement was no verdict, so these wait for one.
        migrations.RunSQL(
            "UPDATE incidents_incident SET status = 'new', claimed_at = NULL, claimed_by_id = NULL "
            "WHERE status = 'acknowledged'",
            migrations.RunSQL.noop,
        ),
    ]
