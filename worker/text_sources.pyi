from smsift.worker.record_settings import RecordSettings

class TextSources:
    def __init__(self, settings: RecordSettings) -> None: ...
