from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = (("focuscrowd", "0001_initial"),)
    operations = (
        migrations.AddField("seat", "ending", models.CharField(max_length=16, default="")),
        migrations.AddField("seat", "total", models.IntegerField(null=True)),
        migrations.AddField("seat", "max_skips", models.IntegerField(null=True)),
        migrations.AddField("seat", "contact", models.TextField(default="")),
        migrations.AddField("door", "total", models.IntegerField(null=True)),
        migrations.AddField("door", "return_url", models.TextField(default="")),
        migrations.AddField("door", "contact", models.TextField(default="")),
    )
