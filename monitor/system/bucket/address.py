from urllib.parse import urlsplit


def bucket_options(url: str) -> dict[str, str]:
    parts = urlsplit(url.strip())
    bucket, _, prefix = parts.path.strip("/").partition("/")
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc or not bucket:
        raise SystemExit("EMBERWATCH_S3_URL must look like https://HOST/BUCKET, with no keys in it.")
    return {"endpoint_url": f"{parts.scheme}://{parts.netloc}", "bucket_name": bucket, "location": prefix}
