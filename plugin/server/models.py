"""The guard's tables, in Label Studio's database."""

import time
import uuid
from typing import Any

from django.conf import settings
from django.contrib.auth import get_user_model
from django.db import models, transaction
from organizations.models import Organization


class Seat(models.Model):
    """An annotator's account, the link that opens it, and the one project that it reaches."""

    key = models.CharField(max_length=64, primary_key=True)
    campaign = models.CharField(max_length=64, db_index=True)
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    project_id = models.IntegerField(null=True, db_index=True)
    link_digest = models.CharField(max_length=64, db_index=True)
    language = models.CharField(max_length=16)
    state = models.CharField(max_length=16, default="working")
    completion_url = models.TextField(default="")
    participant = models.CharField(max_length=200, null=True)
    browser_digest = models.CharField(max_length=64, default="")
    seen_at = models.FloatField(default=0.0)
    changed_at = models.FloatField(default=0.0)
    ending = models.CharField(max_length=16, default="")
    total = models.IntegerField(null=True)
    max_skips = models.IntegerField(null=True)
    contact = models.TextField(default="")

    class Meta:
        unique_together = (("campaign", "participant"),)

    @property
    def has_ended(self) -> bool:
        return self.state in ("finished", "stopped")


class Door(models.Model):
    """A campaign's open link."""

    campaign = models.CharField(max_length=64, primary_key=True)
    link_digest = models.CharField(max_length=64, db_index=True)
    language = models.CharField(max_length=16)
    capacity = models.IntegerField()
    admitted = models.IntegerField(default=0)
    id_parameter = models.TextField()
    consent = models.TextField()
    total = models.IntegerField(null=True)
    return_url = models.TextField(default="")
    contact = models.TextField(default="")


class Wording(models.Model):
    """A campaign's own words for its pages, as its wording file has them."""

    campaign = models.CharField(max_length=64, primary_key=True)
    words = models.JSONField()


def own_words(campaign: str) -> dict[str, Any]:
    return Wording.objects.filter(pk=campaign).values_list("words", flat=True).first() or {}


@transaction.atomic
def create_seat(**fields: object) -> Seat:
    """A seat with a new account, which has no password and says nothing of who uses it."""
    organization = Organization.objects.order_by("pk").first()
    name = uuid.uuid4().hex[:12]
    user = get_user_model()(
        email=f"{name}@focuscrowd.invalid", username=name, active_organization=organization
    )
    user.set_unusable_password()
    user.save()
    organization.add_user(user)
    seat: Seat = Seat.objects.create(user=user, **fields)
    return seat


@transaction.atomic  # read the clock only once the write lock is held, or an update may be missed
def stamp(seats: models.QuerySet, *fields: str) -> None:
    seats.update(**dict.fromkeys(fields, time.time()))
