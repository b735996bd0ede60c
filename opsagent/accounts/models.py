import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import AbstractUser, Group
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from tools.common.countries import country_of
from tools.common.fields import EncryptedTextField, validate_time_zone
from tools.reach import WHOLE, Reach

AUDITORS = "Auditors"


def default_time_zone() -> str:
    return settings.TIME_ZONE


class User(AbstractUser):
    timezone = models.CharField(
        _("time zone"), max_length=64, default=default_time_zone, validators=[validate_time_zone]
    )
    language = models.CharField(
        _("language"),
        max_length=10,
        blank=True,
        choices=settings.LANGUAGES,
        help_text=_("Leave empty to follow the browser."),
    )
    country = models.CharField(_("country"), max_length=2, blank=True)

    reach: Reach = WHOLE  # narrowed on the copy that a chat with an assistant works with
    own_timezone = ""  # set on a copy whose `timezone` is a schedule's

    @property
    def home_country(self) -> str:
        return self.country or country_of(self.timezone)

    @property
    def signs_in_by_password(self) -> bool:
        return settings.PASSWORDS and self.has_usable_password()

    def may_have_left(self, periods: int = 1) -> bool:
        """Until the provider signs them in again, their password and tokens rest."""
        unseen = long_unseen(periods)
        return bool(settings.OIDC_ISSUER) and User.objects.filter(unseen, pk=self.pk).exists()

    def is_long_gone(self) -> bool:
        """Then their schedules rest too. Others may rely on those, so no holiday must stop them."""
        return self.may_have_left(periods=4)


def long_unseen(periods: int = 1) -> Q:
    """People of single sign-on who may have left: only a sign-in shows that they have not."""
    if not (settings.OIDC_ISSUER and settings.OIDC_TOKEN_DAYS):
        return Q(pk__in=[])
    since = timezone.now() - timedelta(days=settings.OIDC_TOKEN_DAYS * periods)
    theirs = Identity.objects.filter(user=OuterRef("pk"))
    return Q(Exists(theirs), ~Exists(theirs.filter(vouched_at__gte=since)))


class Token(models.Model):
    """An API token. Only its hash is kept, and deleting the row revokes it."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens", verbose_name=_("user"))
    digest = models.CharField(max_length=64, unique=True, editable=False)
    hint = models.CharField(_("ends with"), max_length=4, editable=False)
    created_at = models.DateTimeField(_("time"), auto_now_add=True)

    class Meta:
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")

    def __str__(self) -> str:
        return f"…{self.hint}"

    @staticmethod
    def digest_of(key: str) -> str:
        return hashlib.sha256(key.encode()).hexdigest()

    @classmethod
    def issue(cls, user: User) -> str:
        key = f"ops_{secrets.token_hex(24)}"
        cls.objects.create(user=user, digest=cls.digest_of(key), hint=key[-4:])
        return key


class Identity(models.Model):
    """Someone at the provider of single sign-on. It outlives its user, who then stays out."""

    issuer = models.CharField(_("issuer"), max_length=255)
    subject = models.CharField(
        pgettext_lazy("of an identity", "subject"),
        max_length=255,
        help_text=_("The provider's id for the person: the claim “sub”."),
    )
    user = models.ForeignKey(
        User,
        models.SET_NULL,
        null=True,
        related_name="identities",
        verbose_name=_("user"),
        help_text=_("The person gets this account, with all its chats and rights."),
    )
    groups = models.ManyToManyField(
        Group,
        blank=True,
        related_name="identities",
        verbose_name=_("groups that follow the provider"),
        help_text=_("Untick one, and the user keeps it as if it was given by hand."),
    )
    created_at = models.DateTimeField(_("added"), auto_now_add=True)
    # Its last sign-in at the provider. One by password says nothing of whether they have left.
    vouched_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        verbose_name = _("sign-on identity")
        verbose_name_plural = _("sign-on identities")
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="one_identity")]

    def __str__(self) -> str:
        return self.subject

    def clean(self) -> None:
        self.issuer = self.issuer.rstrip("/")  # as the setting is

    def widening(self, is_deleted: object) -> str:
        if self.user and not self.user.is_active:
            return gettext("Its user is deactivated, and could sign in again as a new one.")
        return ""


class Authenticator(models.Model):
    """A user's authenticator app. Deleting the row resets it."""

    user = models.OneToOneField(User, models.CASCADE, verbose_name=_("user"))
    secret = EncryptedTextField(_("key"))
    recovery_codes = EncryptedTextField(_("recovery codes"), blank=True)  # the unused ones
    last_period = models.BigIntegerField(default=0, editable=False)  # no code works twice
    failures = models.PositiveIntegerField(_("wrong codes"), default=0, editable=False)
    locked_until = models.DateTimeField(_("locked until"), null=True, editable=False)
    created_at = models.DateTimeField(_("added"), auto_now_add=True)

    class Meta:
        verbose_name = _("authenticator app")
        verbose_name_plural = _("authenticator apps")

    def __str__(self) -> str:
        return str(self.user)


class Hold(models.Model):
    """What a restore keeps back, as it may have been withdrawn after the backup. See `holds`."""

    class Kind(models.TextChoices):
        ACCOUNT = "account", _("Account")
        TOKEN = "token", _("API token")
        SHARE = "share", _("Share")
        SCHEDULE = "schedule", _("Schedule")

    user = models.ForeignKey(User, models.CASCADE, related_name="holds", verbose_name=_("user"))
    kind = models.CharField(_("kind"), max_length=8, choices=Kind)
    name = models.TextField(_("name"))
    kept = models.JSONField(default=dict, editable=False)  # what it takes to give it back
    changed = models.BooleanField(_("known to have changed since the backup"), default=False)
    created_at = models.DateTimeField(_("time"), default=timezone.now)

    class Meta:
        ordering = ["pk"]  # accounts come first, as a schedule needs its owner
        verbose_name = _("hold after a restore")
        verbose_name_plural = _("holds after a restore")

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.name}"
