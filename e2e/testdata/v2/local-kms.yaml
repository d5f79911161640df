- alias: alias/open
  description: open
  id: feeb3212-edc7-4a2a-bdd1-94bdab6ea0db
  privateKey: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQg3PTU+6mDU/9nbRtr
    HQJickd4sJayzNaPLG/1TgJFbouhRANCAARSTH4FSHCuS/P70CRqH5RBUhFnB3wk
    WsJ1iU/30QI85ShWZOKuwLGqqvalf86nlIwdnP8kjUnrpP9holUZdjZn
    -----END PRIVATE KEY-----
  tags:
    cert-manager.skyscanner.net/uid: 36425fc3-4bb8-4908-a44d-7367ce8181f7
- alias: alias/listed
  description: listed
  id: 121ec201-8209-42ae-b2fa-30b37083912c
  privateKey: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgLPyEZe4x3337cf6l
    47CuoGuYzF77caG3CyIamaNp3gahRANCAAQy9kSZ0o82uq58kg7aVyqYExrAt9Ba
    XdYRZH6mhLPBkofecxDsk1JAwMkJ0ifsSJhMUlWiU4DFPUxZb01AuWMU
    -----END PRIVATE KEY-----
- alias: alias/prefixed
  description: prefixed
  id: fc2f3972-82f8-474d-8741-312a7e541a12
  privateKey: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgk5DlE/AmXRSqaPYm
    4oVrTlBZPMo9pb//MGOoiRh4K1ihRANCAAQCkQO7XxihohN2inMo4JpZoPY8mBz0
    DAPVyPjlF5YuBHFHLs8IYgNXGZp9S2JuF5QHdzdtQ4ofEqDV4PhSaC21
    -----END PRIVATE KEY-----
- alias: alias/company
  description: company
  id: 1dc3884a-0482-4bac-890e-e9d78f6321e4
  privateKey: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgxS2McoQcsAdj6TYs
    VkgJF/zmboQlt+KzXFdmMPxzakWhRANCAAQJK2+D84yb33AQxDhQPy6ARrakgYB3
    WQMwjDBqI6PVmTl5HX+4B8HF3qeoZcxbHTlh87qmH56T2Pe6T2RC2qqH
    -----END PRIVATE KEY-----
- alias: alias/tenant
  description: tenant
  id: e93da1c1-454f-4818-8799-cfb19fc9d788
  privateKey: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgfPiuu/4XFcq1Gw7o
    JlqnVm2Q2zWonJsjTrEASE+2M92hRANCAAQDhHU0tRfobc+1s+e9gjBgKJWIoa/X
    FZxsKxh2p/E09AuYoddMKxkFpupDZVOctbD+GuZxgJJKlbFCsyNVCDvW
    -----END PRIVATE KEY-----
  tags:
    cert-manager.skyscanner.net/uid: d2424c1c-f805-4ffe-91fe-12274ac611ae
- alias: alias/ambient
  description: ambient
  id: bcc8ce0d-d20f-40fb-8610-ea795d454e91
  privateKey: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQg4M8Pcca64i8liugG
    88rDoeunf/vbHJ5DqQ9L59eo3MmhRANCAATeefHs5UUPQ1F+47ISz7riE7As5XII
    MPLdZD6RjbyoRD9jaBSQP7MU72+JaN+1gT0QnS6QfZPo3aAq67BAlrja
    -----END PRIVATE KEY-----
- alias: alias/outside
  description: outside
  id: f32d99df-f7c2-4a85-b7ef-a853002b8419
  privateKey: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQg+1GR7o/nt+9HV92P
    8vP8CYPXytBHrkWiSc7ydCv7UgahRANCAARhYMOJD42jpCyMZdaOOfUSgbfZGkGi
    5krLgIt6FsCBh60YqYclIgJ2IhB0QYb76dSBM8Dizl5AeaMB9s3kLJ+G
    -----END PRIVATE KEY-----
  tags:
    cert-manager.skyscanner.net/uid: 44587c26-2be1-4948-a8b9-278ae5815e6d
- alias: alias/rotating-1
  description: rotating-1
  id: fd2cd81a-9cfa-42bf-94dc-8ed0c8701a54
  privateKey: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQg5VzfwgPZdvwMZlyy
    gWr3+svAKtQZht0KT/dTVssINnihRANCAAT4lJeYC/ZLG9Ygb70ZWRNOudx+P1Wv
    A9MMRov1pJxqzQ6CvyuJi2Cv2oo2XvPYosjpyV7CmfUFsiLYe76H69MK
    -----END PRIVATE KEY-----
  tags:
    cert-manager.skyscanner.net/uid: 98613536-3de4-4b87-be8b-e0f54363bc8f
- alias: alias/rotating-2
  description: rotating-2
  id: f2ef362e-7f62-4f66-8fde-66e1d67d3342
  privateKey: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQg4U+u3bjYaTCFjraU
    o5UT4qUqjUl/CsLOdHECaZX7bfWhRANCAASFK8aUPw28ZFrHB7UsCymrc3JQh4cd
    SfttcS3AbtqMg/ZRdWuMsGjs66WOCrdgnvPOh/wkZhKfQwiFpDpZj5qh
    -----END PRIVATE KEY-----
  tags:
    cert-manager.skyscanner.net/uid: ff36111e-88f7-46b0-a156-1a1071a95c1e
- alias: alias/rotating-3
  description: rotating-3
  id: dce9308c-6c26-4b7f-9871-54db01689035
  privateKey: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgBIAc3RDIjfiuRfID
    XXFezxpeM3XrCf0s2Dk5zjRH9h6hRANCAARcMV1NCRtLGBfDrZAnyVDbOW/ZCFjL
    FeOEHdDn/dXN76v/azPj9VPLNeE8mPiOmq/rqbzLnCrPHzKjMTMrBroX
    -----END PRIVATE KEY-----
  tags:
    cert-manager.skyscanner.net/uid: ac7eb910-9639-444a-92cf-c2902335f945
- alias: alias/gone-1
  description: gone-1
  id: cd216513-0ce5-4eba-be4e-34d9e980de48
  privateKey: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQg/Sr9mAg9RYN/ybC+
    wKBEDIiJrIhjuEdDa0+grYOWluShRANCAARjm1hMLrUx4/+WHdIamUbvWRTmhsjS
    SlfRRsK78Bww3nMFMHojfSO+aDxlqsxisai72BkcsUscSy/pnTF4ZGHq
    -----END PRIVATE KEY-----
  tags:
    cert-manager.skyscanner.net/uid: e45fde66-70ad-4f68-b9a2-4eaead287a12
- alias: alias/gone-2
  description: gone-2
  id: 585fe11a-d58a-4462-af43-748ac5b2efcc
  privateKey: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgzSchIRmNiDlusnFQ
    buq+AeD5gHOwMFyXqp5QtQuyHD2hRANCAATcJm2wtu5kPKWX5TsimFm7tjGULU+Y
    hRC4Xm8yvucVUDfQnfJ0MnSXoov4g96gyGK3oY9iIpPpXYj+W7K0QPW+
    -----END PRIVATE KEY-----
  tags:
    cert-manager.skyscanner.net/uid: a82d7f60-438d-487b-93d1-2d108bf6b27e
- alias: alias/gone-3
  description: gone-3
  id: efe31b62-6a8a-4f8b-aba8-12d813ddc5bb
  privateKey: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgEfJU54rgQarz/kML
    rXeBwF1gWb2O1hBNI3kV/tnOCLShRANCAARqgt1KKXzFq4yxM3jUkEanTkBPzgNA
    yLTvxIcVYCzKyBgDxvpUZV+MYNX8wAhluqrt1Yaw10IQ4kVdgl+6FqRt
    -----END PRIVATE KEY-----
  tags:
    cert-manager.skyscanner.net/uid: c5539b35-c715-4579-965e-5f001f8f3e07
- alias: alias/deleted-1
  description: deleted-1
  id: 7bd344af-ddf5-4c63-b3a2-ec49a5235a7a
  privateKey: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgJSXEJF1sII2qjU9K
    K2SGn7SepCiFU2sBJkrzSC0J35qhRANCAASbhl++V7rQjugr7GxgSvR/ICHYFXMC
    auQnkEePb+NikgUXTxOUUdIa0oheVvg1wpnBAQaLbYoTH1IvorlZvn+z
    -----END PRIVATE KEY-----
  tags:
    cert-manager.skyscanner.net/uid: 91168053-a36d-4f5d-bf42-0dfee30fc728
- alias: alias/deleted-2
  description: deleted-2
  id: c6cacf48-ff1f-4110-9235-8b8e21d8d4ac
  privateKey: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgxETdgPau/Yy2gkoD
    9bgySXFoU+yx/NlXCya/OzrVCb6hRANCAASu5EMT8bgqMVu30hpnVmvhglFaazPL
    KPTWGll249QgvqZzK7s4Kqt/RpekO8+XjQ7MwaQbf+gDktFZlQUW5gDI
    -----END PRIVATE KEY-----
  tags:
    cert-manager.skyscanner.net/uid: d1042dc3-b21c-4693-9320-62d3e97ed6cf
- alias: alias/deleted-3
  description: deleted-3
  id: 30fa107c-9cb4-4146-bd98-0ce34df3b02f
  privateKey: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgTHhND5SPRD/sQSjU
    tFRzCHpsZfkGhtWg3ov8a75pXPOhRANCAAQsmjtALhth8kCLCxdgmVN+5Qrq2vex
    jCT5+4Q/lF6NEj3q/EC87N6kbAkupiKNZQuWpxWQ5HWEmj52KgCviLab
    -----END PRIVATE KEY-----
  tags:
    cert-manager.skyscanner.net/uid: 213c49d4-ad15-426e-a95a-3e1112362287
