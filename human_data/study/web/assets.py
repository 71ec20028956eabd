"""Scripts and styles, compressed once and served from memory: a class asks for them all at one moment."""

import gzip
import hashlib
from dataclasses import dataclass
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response

from nmrbench import downloads

router = APIRouter()

_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml", "": "text/plain"}


@dataclass(frozen=True)
class Asset:
    media_type: str
    content: bytes
    compressed: bytes
    tag: str

    @classmethod
    def read(cls, file: Path) -> "Asset":
        content = file.read_bytes()
        tag = f'W/"{hashlib.sha256(content).hexdigest()[:16]}"'
        return cls(_TYPES[file.suffix], content, gzip.compress(content, 6), tag)


def load_assets() -> dict[str, Asset]:
    files = {file.name: file for file in Path(__file__).with_name("static").iterdir() if file.name[0] != "."}
    files["openchemlib.js"] = downloads.fetch("editor/openchemlib.js")
    files["openchemlib-licence"] = downloads.fetch("editor/LICENSE")
    return {name: Asset.read(file) for name, file in files.items()}


@router.get("/static/{name}")
async def static(name: str, request: Request) -> Response:
    asset: Asset | None = request.app.state.assets.get(name)
    if asset is None:
        raise HTTPException(404)
    headers = {"ETag": asset.tag, "Cache-Control": "no-cache", "Vary": "Accept-Encoding"}
    if request.headers.get("if-none-match") == asset.tag:
        return Response(status_code=304, headers=headers)
    if "gzip" in request.headers.get("accept-encoding", ""):
        return Response(asset.compressed, 200, {**headers, "Content-Encoding": "gzip"}, asset.media_type)
    return Response(asset.content, 200, headers, asset.media_type)
