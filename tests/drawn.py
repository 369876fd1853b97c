"""Pictures, clips and sounds that are made for these tests, and edits of them."""

import io
from fractions import Fraction

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps


def scene(seed, size=(800, 600)):
    """Clouds of colour with detail at every scale, as a photo has."""
    random, total = np.random.default_rng(seed), np.zeros((size[1], size[0], 3))
    for cells in (3, 6, 12, 25, 50, 100, 200):
        noise = random.integers(0, 256, (cells * size[1] // size[0] + 1, cells, 3), np.uint8)
        layer = np.asarray(Image.fromarray(noise).resize(size, Image.Resampling.BICUBIC))
        total += (layer - 127.5) / cells**0.4
    return Image.fromarray(np.clip(128 + total, 0, 255).astype(np.uint8))


def saved(picture, kind="PNG", **options):
    buffer = io.BytesIO()
    picture.save(buffer, kind, **options)
    return buffer.getvalue()


def phone(lines=(), photo=None, paper="white", ink="black"):
    """A screenshot of an app with one post."""
    shot = Image.new("RGB", (720, 1480), paper)
    draw = ImageDraw.Draw(shot)
    draw.rectangle((0, 0, 720, 130), "#1d6fb8")
    draw.text((24, 12), "9:41", "white", ImageFont.load_default(26))
    draw.ellipse((24, 160, 104, 240), "#c46")
    draw.text((124, 180), "Daily Buzz @dailybuzz", ink, ImageFont.load_default(28))
    draw.multiline_text((24, 280), "\n".join(lines), ink, ImageFont.load_default(34), spacing=14)
    if photo:
        shot.paste(ImageOps.contain(photo, (672, 760)), (24, 480))
    draw.text((24, 1290), "120 Retweets   45 Likes", "grey", ImageFont.load_default(26))
    for x in range(70, 720, 170):
        draw.rounded_rectangle((x, 1390, x + 50, 1440), 12, outline="grey", width=4)
    return shot


def captioned(picture, text):
    copy = picture.copy()
    font, place = ImageFont.load_default(copy.width // 16), (copy.width / 2, 0.86 * copy.height)
    ImageDraw.Draw(copy).text(place, text, "white", font, "mm", stroke_width=3, stroke_fill="black")
    return copy


EDITS = {
    "recompressed": lambda p: Image.open(io.BytesIO(saved(p, "JPEG", quality=25))),
    "resized": lambda p: p.resize((p.width * 2 // 5, p.height * 2 // 5)),
    "mirrored": ImageOps.mirror,
    "grey": lambda p: p.convert("L").convert("RGB"),
    "cropped": lambda p: p.crop((0.2 * p.width, 0, 0.97 * p.width, 0.77 * p.height)),
    "captioned": lambda p: captioned(p, "IS THIS TRUE?"),
    "bordered": lambda p: ImageOps.expand(p, p.width // 8, "black"),
    "in a screenshot": lambda p: phone(photo=p),
}


def panned(seed, start, seconds, rate=10):
    """The frames of a camera that moves along a wide scene."""
    wide = scene(seed, (1800, 300))
    places = (round(60 * (start + step / rate)) for step in range(round(seconds * rate)))
    return [wide.crop((x, 0, x + 400, 300)) for x in places]


def recording(path, frames=(), samples=None, sample_rate=22_050, rate=10, quality=28):
    """In the codecs that are usual for the path's ending."""
    video_codec, audio_codec = {
        ".mp4": ("libx264", "aac"), ".webm": ("libvpx", "libopus"), ".m4a": (None, "aac"),
        ".opus": (None, "libopus"), ".ogg": (None, "libopus"), ".mp3": (None, "libmp3lame"),
        ".wav": (None, "pcm_s16le"),
    }[path.suffix]  # fmt: skip
    with av.open(str(path), "w") as file:
        if frames:
            speed = {"preset": "veryfast"} if video_codec == "libx264" else {}
            options = {"crf": str(quality), **speed}
            video = file.add_stream(video_codec, Fraction(rate).limit_denominator(1001), options)
            video.cctx.width, video.cctx.height = (size // 2 * 2 for size in frames[0].size)
        if samples is not None:
            audio = file.add_stream(audio_codec, 48_000, layout="mono", bit_rate=24_000)
            sound = av.AudioFrame.from_ndarray(np.float32([samples]), "flt", "mono")
            sound.sample_rate = sample_rate
            file.mux([*audio.encode(sound), *audio.encode()])
        for frame in frames:
            file.mux(video.encode(av.VideoFrame.from_image(frame)))
        if frames:
            file.mux(video.encode())
    return path


def voice():
    """A function from a text to its samples, at 22,050 a second, by a synthetic voice."""
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice, SynthesisConfig

    name = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    files = [hf_hub_download("rhasspy/piper-voices", name + end) for end in ("", ".json")]
    speaker, steady = PiperVoice.load(*files), SynthesisConfig(noise_scale=0, noise_w_scale=0)

    def say(text):
        parts = (chunk.audio_float_array for chunk in speaker.synthesize(text, steady))
        return np.concatenate([np.zeros(1), *(np.r_[part, np.zeros(5000)] for part in parts)])

    return say
